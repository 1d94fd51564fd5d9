"""Steps as data, and the file that holds them. docs/steps.md describes it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from learner.errors import RollerError
from learner.utilities.files.text_file import read_whole, text_of

MAX_STEPS = 100
PLACEHOLDER = re.compile(r"\{([^\W\d][\w -]*)\}")
"""The name of a column of the inputs, or else of a secret."""
ACTIONS = ("go", "click", "fill", "choose", "press", "scroll")

_Text = Annotated[str, Meta(max_length=4000)]
Key = Literal["Enter", "Escape", "Tab", "ArrowDown", "ArrowUp", "Space"]


class ControlHint(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a recorded step knows of its control besides its name. It tells namesakes apart, and outlasts a new name."""

    xpath: _Text = ""
    id: _Text = ""
    name: _Text = ""


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename={"text": "with"}):
    """One thing that a person does on a page. A control is named as they see it."""

    go: _Text | None = None
    click: _Text | None = None
    fill: _Text | None = None
    text: _Text | None = None
    choose: _Text | None = None
    option: _Text | None = None
    press: Key | None = None
    scroll: Literal["down"] | None = None
    locator: ControlHint | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, action) is not None for action in ACTIONS) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(ACTIONS)}")
        if (self.fill is None) != (self.text is None) or (self.choose is None) != (self.option is None):
            raise ValueError('"fill" goes with "with", and "choose" with "option"')

    @property
    def control(self) -> str | None:
        return next((name for name in (self.click, self.fill, self.choose) if name is not None), None)

    @property
    def placeholders(self) -> list[str]:
        return PLACEHOLDER.findall(" ".join(filter(None, (self.go, self.click, self.text, self.option))))

    def in_words(self) -> str:
        if self.fill is not None:
            return f"Fill “{self.fill}” with “{self.text}”"
        if self.choose is not None:
            return f"Choose “{self.option}” under “{self.choose}”"
        if self.click is not None:
            return f"Click “{self.click}”" if self.click else "Click a control that has no name"
        return f"Go to {self.go}" if self.go is not None else f"Press {self.press}" if self.press else "Scroll down"


StepList = Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)]


class Steps(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A site's steps."""

    sign_in: StepList = ()
    """They run first, and again whenever the session ends."""
    steps: StepList = ()
    """They run on the start page, once for each row of the inputs."""

    def __bool__(self) -> bool:
        return bool(self.sign_in or self.steps)

    def explain(self) -> Iterator[str]:
        for title, steps in (("Signing in", self.sign_in), ("On the start page", self.steps)):
            yield from ["", f"{title}:"] * bool(steps)
            yield from (f"  {number}. {step.in_words()}" for number, step in enumerate(steps, 1))


def filled_in(text: str, values: Mapping[str, str]) -> str:
    """The text with those of its placeholders replaced that `values` has."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def secret_variable(name: str) -> str:
    return "ROLLER_SECRET_" + re.sub(r"\W", "_", name).upper()


def secrets_in_environment(steps: Iterable[Step]) -> dict[str, str]:
    names = (name for step in steps for name in step.placeholders)
    return {name: os.environ[secret_variable(name)] for name in names if secret_variable(name) in os.environ}


def decode_steps(text: str, name: str) -> Steps:
    """A bare list counts as `steps`."""
    try:
        steps: Steps | StepList = msgspec.json.decode(text.encode(errors="replace"), type=Steps | StepList)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RollerError(f"{name}: these are not steps: {error}") from error
    return steps if isinstance(steps, Steps) else Steps(steps=steps)


def load_steps(path: str | PathLike[str]) -> Steps:
    return decode_steps(text_of(read_whole(Path(path)), str(path)), str(path))
