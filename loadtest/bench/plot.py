import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 280, 64, 590, 36, 230


def plot(rates: dict[int, float], baseline: float) -> str:
    """An SVG of the rate at each backlog, with the baseline as a dashed line."""
    most = math.ceil(max(baseline, *rates.values()) * 1.1 / 200) * 200

    def y(rate: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * rate / most)

    def text(x: int, y: int, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'

    xs = [round(LEFT + 30 + (RIGHT - LEFT - 60) * at / (len(rates) - 1)) for at in range(len(rates))]
    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="8" fill="#fff"/>',
        text(16, 22, "Mission cycles a second", "start"),
    ]
    for rate in range(0, most + 1, 200):
        parts += [
            f'<path d="M{LEFT} {y(rate)}H{RIGHT}" stroke="#e1e3e8"/>',
            text(LEFT - 8, y(rate) + 4, f"{rate:,}", "end"),
        ]
    parts += [f'<path d="M{LEFT} {y(baseline)}H{RIGHT}" stroke="#626875" stroke-dasharray="5 4"/>']
    parts += [text(WIDTH - 4, y(baseline) - 4, "baseline", "end"), text(WIDTH // 2, HEIGHT - 10, "Missions queued")]
    points = " ".join(f"{x},{y(rate)}" for x, rate in zip(xs, rates.values(), strict=True))
    parts += [f'<polyline points="{points}" fill="none" stroke="#4f55d6" stroke-width="2.5"/>']
    for x, (backlog, measured) in zip(xs, rates.items(), strict=True):
        parts += [f'<circle cx="{x}" cy="{y(measured)}" r="4" fill="#4f55d6"/>', text(x, BOTTOM + 18, f"{backlog:,}")]
    style = 'font-family="sans-serif" font-size="12" fill="#444a57"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" {style}>', *parts, "</svg>\n"]
    )
