"""The scenes: a general one, Wallflower's seven problems, shadows, passing clouds and a camera that pans.

## Generated scenes

Scenes are 320×240, need no download, and have exact truth on every frame, shadows included. Each has a
lesson.

- `demo:`: people cross a square with a waving tree and a flickering screen, and a car parks. The lesson shows
  the five panes, and how one pixel gets its label.
- `demo:moved-object`: a chair is pushed to a new place. It shows ghosts, and how α decides how long they
  last.
- `demo:time-of-day`: dawn turns to day. A mean follows slow light.
- `demo:light-switch`: the light comes on at frame 120. A higher α recovers sooner.
- `demo:waving-trees`: a strong wind. One pixel has several backgrounds, and T admits them.
- `demo:camouflage`: a coat in nearly the colour of the wall. A low S gives fewer misses and more false
  alarms.
- `demo:bootstrap`: the square is never empty. It shows a start from the median.
- `demo:foreground-aperture`: someone in a plain coat moves off slowly. Smoothing fills the holes.
- `demo:shadows`: long shadows. A wider gate doesn't remove them, and a test of colour does.
- `demo:clouds`: cloud shadows, and a change of exposure at frame 220. It shows lighting compensation.
- `demo:pan`: the camera turns right and then back. It shows camera motion compensation.
"""

from mogstudio.clips.scenes.actors import Actor, Sun
from mogstudio.clips.scenes.courtyard import KIOSK_SCREEN, courtyard, wide_courtyard
from mogstudio.clips.scenes.figures import Car, Chair, Person
from mogstudio.clips.scenes.room import MONITOR_SCREEN, WALL, room
from mogstudio.clips.scenes.scene import Scene, Script
from mogstudio.clips.scenes.scenery import Clouds, Screen, Tree
from mogstudio.errors import unknown_name

DEFAULT = "courtyard"
LEFT, RIGHT = -60, 380
"""Places in the wings, far enough out that no figure or shadow shows."""


def _crossing(person: Person, ground: int, start: int, leftward: bool = False) -> Actor:
    """A walk across the whole scene, at a natural pace for the person's size."""
    frames = round((RIGHT - LEFT) / (0.03 * person.height))
    ends = (RIGHT, LEFT) if leftward else (LEFT, RIGHT)
    return Actor(person, ground, ((start, ends[0]), (start + frames, ends[1])))


RED = Person(74, (208, 52, 48), bag=(238, 190, 70))
BLUE = Person(66, (52, 92, 196), (58, 56, 60), skin=(150, 102, 72), hair=(28, 24, 24))
VIOLET = Person(78, (132, 66, 160), (38, 40, 52), hair=(196, 150, 78))
WHITE = Person(70, (242, 242, 238), (70, 104, 150), skin=(196, 142, 104), bag=(40, 44, 52))
CAR = Car(124, (240, 184, 44))
CLERK = Person(140, (214, 96, 48))

CAMOUFLAGED = Person(140, (WALL[0] + 9, WALL[1] + 11, WALL[2] + 12), plain=True)
KIOSK, MONITOR, TREE = Screen(*KIOSK_SCREEN), Screen(*MONITOR_SCREEN), Tree(268, 163, 50, wind=1.6)
CALM = Tree(268, 163, 50, wind=0), Screen(*KIOSK_SCREEN, flickers=False)
DAY, DAWN, DARK = (1.0, 1.0, 1.0), (0.34, 0.33, 0.46), (0.36, 0.38, 0.48)

SCENES = {
    DEFAULT: Script(
        "Courtyard",
        "People cross a square with a waving tree and a flickering screen, and a car parks for a while.",
        420,
        courtyard,
        (TREE, KIOSK),
        (
            _crossing(RED, 188, 4),
            _crossing(BLUE, 177, 50, leftward=True),
            _crossing(VIOLET, 196, 200, leftward=True),
            _crossing(WHITE, 182, 250),
            Actor(CAR, 231, ((110, -100), (165, 84), (280, 84), (345, 420)), eases=True),
        ),
        pixel=(196, 133),
        sun=Sun(),
    ),
    "moved-object": Script(
        "Moved object",
        "A chair is pushed to a new place. Once it is at rest, neither it nor the gap it left is foreground.",
        360,
        room,
        (),
        (
            Actor(Chair(84, (186, 44, 58)), 212, ((100, 112), (130, 196)), is_furniture=True),
            Actor(CLERK, 214, ((60, LEFT), (95, 70), (100, 70), (130, 154), (136, 154), (186, LEFT))),
        ),
        pixel=(200, 174),
    ),
    "time-of-day": Script(
        "Time of day",
        "Dawn turns slowly to day, so a model must follow the light and still see people.",
        480,
        courtyard,
        CALM,
        (_crossing(WHITE, 184, 80), _crossing(RED, 190, 290, leftward=True)),
        pixel=(152, 134),
        light=((30, DAWN), (240, (0.78, 0.66, 0.64)), (450, DAY)),
    ),
    "light-switch": Script(
        "Light switch",
        "The light comes on at frame 120, and every pixel changes at once as someone walks in.",
        360,
        room,
        (),
        (_crossing(CLERK, 214, 115), _crossing(CLERK, 214, 250, leftward=True)),
        pixel=(150, 110),
        light=((119, DARK), (120, DAY)),
    ),
    "waving-trees": Script(
        "Waving trees",
        "A strong wind swings leaves across the sky and the walls, so one pixel has several backgrounds.",
        320,
        courtyard,
        (CALM[1], Tree(60, 170, 56, wind=6), Tree(160, 168, 46, wind=6), Tree(268, 163, 54, wind=6)),
        (_crossing(Person(132, (208, 52, 48)), 202, 170),),
        pixel=(222, 72),
    ),
    "camouflage": Script(
        "Camouflage",
        "Someone dressed in nearly the colour of the wall walks along it, and past a flickering monitor.",
        280,
        room,
        (MONITOR,),
        (Actor(CAMOUFLAGED, 204, ((80, LEFT), (135, 150), (160, 150), (220, RIGHT))),),
        pixel=(150, 115),
    ),
    "bootstrap": Script(
        "Bootstrap",
        "People and a car are there from the first frame, so a model never sees the square empty.",
        360,
        courtyard,
        CALM,
        (
            Actor(RED, 188, ((25, 140), (135, RIGHT))),
            Actor(VIOLET, 184, ((70, 236), (200, LEFT))),
            Actor(WHITE, 179, ((110, 52), (265, RIGHT))),
            Actor(CAR, 231, ((0, 210), (60, 210), (115, 420)), eases=True),
            *(_crossing(BLUE, 176, start, leftward=True) for start in (-150, -60, 40, 130, 230)),
            *(_crossing(WHITE, 182, start) for start in (-140, -55, 30, 120, 200, 290)),
            *(_crossing(VIOLET, 197, start, leftward=True) for start in (-70, 60, 170, 280)),
        ),
        pixel=(138, 140),
    ),
    "foreground-aperture": Script(
        "Foreground aperture",
        "Someone in a plain coat stands still from the start, then moves off slowly: only the edges change.",
        300,
        room,
        (),
        (Actor(Person(200, (52, 60, 128), plain=True), 236, ((120, 140), (170, 175), (230, 400))),),
        pixel=(150, 130),
    ),
    "shadows": Script(
        "Shadows",
        "A low sun casts long shadows. They move with the people, but are not foreground.",
        320,
        courtyard,
        CALM,
        (
            Actor(RED, 172, ((50, LEFT), (270, 440))),
            Actor(BLUE, 176, ((90, 440), (319, LEFT))),
        ),
        pixel=(150, 190),
        sun=Sun(across=-0.95, down=0.5, depth=0.42),
        light=((0, (1.04, 0.95, 0.84)),),
    ),
    "clouds": Script(
        "Clouds",
        "The shadows of clouds cross the square, and the camera changes its exposure at frame 220.",
        320,
        courtyard,
        CALM,
        (_crossing(RED, 188, 70), _crossing(BLUE, 177, 150, leftward=True)),
        pixel=(152, 200),
        light=((219, DAY), (220, (1.3, 1.15, 0.9))),
        clouds=Clouds(arrival=60),
    ),
    "pan": Script(
        "Pan",
        "The camera turns to follow someone and then turns back, so the whole background moves.",
        320,
        wide_courtyard,
        CALM,
        (
            Actor(RED, 188, ((40, LEFT), (319, 560))),
            Actor(BLUE, 177, ((100, 560), (319, 120))),
        ),
        pixel=(150, 110),
        pan=((100, 0), (220, 160), (250, 160), (319, 70)),
    ),
}


def open_scene(name: str) -> Scene:
    """The scene with this name. An empty name is the default one."""
    if name and name not in SCENES:
        raise unknown_name("scene", name, SCENES)
    return Scene(name or DEFAULT, f"demo:{name}", SCENES[name or DEFAULT])
