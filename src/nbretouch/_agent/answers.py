"""What a model gets back. It may hold nothing that the user keeps on this machine."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbretouch._core.api_keys import quotable
from nbretouch._core.covers import described
from nbretouch._core.errors import (
    Fix,
    FixWords,
    ImageToolsError,
    InvalidImageError,
    InvalidRequestError,
    NoImageError,
)
from nbretouch._core.files import expand_home
from nbretouch._core.settings import notebook_dir
from nbretouch._store.results import StoredResult
from nbretouch._store.runs import Store
from nbretouch._views.summary import shown_path

ToolAnswer = dict[str, Any]

_ASK_THE_USER = "Settings, keys and the choice of model are the user's: ask them, and change none yourself."
_SERVER_SETTINGS = "This server takes them from its start-up options and its environment."
_ALLOW_ON_SERVER = "restarting this server with `--allow-uploads {}`"
_ALLOW_IN_NOTEBOOK = "running `%image_tools allow {}` in the notebook"
_FIXES: FixWords = {
    Fix.RETRY: "The same call can be made again.",
    Fix.NEW_TAKE: "The same prompt may well be refused again.",
    Fix.FILL_WITH_MODEL: "A generative model could fill its outline: ask the user whether to set one up.",
    Fix.USE_GENERATIVE_MODEL: "The built-in editor is not generative. For anything else, ask the user "
    "whether they want to set up a generative model.",
}
_USERS_FIXES = (Fix.TURN_ON, Fix.CHOOSE_MODEL, Fix.SET_UP)

_ABSOLUTE_PATH = re.compile(r"""(?<![\w/\\.])(?!//)(?:…|[A-Za-z]:)?(?:[/\\]+[^\s/\\"'`,;()]+)+(?=[/\\])""")
_MOST_WARNINGS = 12
_LONGEST_READ = 4000
_LONGEST_QUOTED = 1000


def success(result: StoredResult) -> ToolAnswer:
    """It depends on the stored result alone, so that a transcript can tell whether anything was added."""
    outputs = result.outputs
    answer = {
        "success": True,
        "provider": result.provider,
        "model": _private(result.model),
        "image_count": len(outputs),
        "paths": [Path(shown_path(output.path)).as_posix() for output in outputs if output.path],
        "dimensions": [{"width": output.width, "height": output.height} for output in outputs],
        "revised_prompts": [output.revised_prompt and _quoted(output.revised_prompt) for output in outputs],
        "usage": asdict(result.usage),
        "warnings": [_private(warning.message) for warning in result.warnings[:_MOST_WARNINGS]],
        "run_id": result.run_id,
        "take": result.take,
        "replayed": result.replayed,
    }
    if shown := described(cover for output in outputs for cover in output.covers if not cover.is_painted):
        answer["still_shown"] = shown
    return answer | ({"response_text": _quoted(result.response_text)} if result.response_text else {})


def failure(error: ImageToolsError, *, is_server: bool) -> ToolAnswer:
    """The error was written for the user, so the model is told which steps are not its own."""
    problem, step = (text.replace(error.private, "") for text in (error.problem, error.worded(_FIXES)))
    sentences = [step or "Correct the arguments and call again."]
    if error.fix is Fix.ALLOW_UPLOADS:
        how = _ALLOW_ON_SERVER if is_server else _ALLOW_IN_NOTEBOOK
        problem = f"The user has not allowed pictures to be uploaded to {error.subject}."
        sentences = [
            f"Ask the user. Only they can agree, by {how.format(error.subject)}. Never do that for them."
        ]
    elif error.fix in _USERS_FIXES or not isinstance(
        error, InvalidRequestError | InvalidImageError | NoImageError
    ):
        sentences += [_ASK_THE_USER, _SERVER_SETTINGS] if is_server else [_ASK_THE_USER]
    sentences[1:1] = ["It may have been billed, so ask the user before you call again."] * error.may_be_billed
    return {"success": False, "error": _private(problem), "setup_hint": _private(" ".join(sentences))}


def _private(message: str) -> str:
    """A message that was written for the user, without folders or keys."""
    # These are removed by name, because a pattern cannot tell where a path with spaces ends.
    folders = [Store.current().root.parent, notebook_dir(), Path(expand_home("~"))]
    spellings = {str(path) for folder in folders for path in (folder, folder.resolve()) if path.name}
    for spelling in sorted(spellings, key=len, reverse=True):
        message = message.replace(spelling, "…")
    return _quoted(_ABSOLUTE_PATH.sub("…", message[:_LONGEST_READ]))


def _quoted(words: str) -> str:
    return quotable(words, _LONGEST_QUOTED)
