// What the office draws.

type Pen = (colour: string, x: number, y: number, width?: number, height?: number) => void;
type Plan = ReturnType<typeof import("../office/plan.js").plan>;
type Theme = typeof import("../office/furniture.js").THEMES.light;
type Looks = ReturnType<typeof import("../office/people.js").looksOf>;

interface Person {
  agent: Agent;
  verb: string;
  // Its missions that need the boss.
  waiting: Mission[];
  // How many notes belong on its desk.
  onDesk: number;
}

// A mission in the office. `kind` is the list that it was read from, and `place` is where it belongs.
interface StickyNote {
  task: Mission;
  kind: string;
  place: string;
  hasExpired: boolean;
}

// What a scene is asked to show. `door` is the words on the door's sign.
interface OfficeState {
  people: Person[];
  notes: StickyNote[];
  counts: Counts | undefined;
  door: string;
}

// What it takes to draw a character.
interface Figure {
  looks: Looks;
  verb: string;
  moving?: boolean;
}

// Something that moves toward `to`, with the link that lies over it. `link.at` is where that link was last put.
interface Sprite extends Point {
  to: Point;
  speed: number;
  moving?: boolean;
  link: HTMLElement & { at?: string };
}

interface PersonSprite extends Person, Figure, Sprite {
  place: string;
  home: Point;
}

// `seen` is when the mission was last in one of the lists.
interface NoteSprite extends StickyNote, Sprite {
  seen: number;
}
