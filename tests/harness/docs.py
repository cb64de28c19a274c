import re


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def shell_blocks(page):
    return code_blocks(page, "sh")
