"""`nbretouch-mcp`: the start-up options, which are the only way to give this server consent."""

import argparse
import asyncio
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from nbretouch._core.errors import ImageToolsError, InvalidRequestError
from nbretouch._core.files import expand_home

if TYPE_CHECKING:
    from .scope import Scope

_INSTALL = 'nbretouch-mcp needs the `mcp` extra. In the nbretouch folder, run: pip install ".[mcp]"'


def main(argv: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(argv)
    if find_spec("mcp") is None or find_spec("mcp_types") is None:  # version 1 of the SDK lacks the second
        sys.exit(_INSTALL)
    try:
        _enter(options.folder)
        scope = _configure(options)
    except ImageToolsError as error:
        sys.exit(f"nbretouch-mcp: {error}")
    from .mcp_protocol import serve

    try:
        asyncio.run(serve(scope))
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nbretouch-mcp",
        description="Serve image_edit and image_generate to an MCP client, over stdio.",
        epilog="Keys and the other settings come from the environment, such as OPENAI_API_KEY and "
        "NBRETOUCH_MAX_IMAGES_PER_CALL.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--folder", help="where relative paths start and results are stored (default: the working directory)")
    add("--root", action="append", help="read pictures from here instead of the folder; can be repeated")
    add("--model", help='"provider" or "provider:model" (default: the first with a key, else local)')
    add("--allow-uploads", metavar="PROVIDER", help="let pictures be uploaded to this provider")
    kinds = ["secrets", "personal", "faces"]
    add("--redact", choices=kinds, action="append", help="what to cover besides secrets; can be repeated")
    add("--budget-usd", type=float, metavar="DOLLARS", help="the most that this process may spend")
    return parser


def _enter(folder: str | None) -> None:
    """Make `folder` stand for the notebook's."""
    os.environ.pop("JPY_SESSION_NAME", None)  # if inherited, it names some other notebook
    here = Path.cwd()
    if folder is None and here in (Path(here.anchor), Path.home().resolve()):
        raise InvalidRequestError(
            f"The server was started in {here}, which would let a model read any of your pictures.",
            "Name the project's folder with --folder.",
        )
    try:
        os.chdir(expand_home(folder or here))
    except OSError as error:
        raise InvalidRequestError(
            f"--folder {folder}: {error.strerror}.", "Name a folder that exists."
        ) from None


def _configure(options: argparse.Namespace) -> "Scope":
    """Apply the options, and say on stderr what they mean, because stdout carries the protocol."""
    from traitlets import TraitError

    from nbretouch._core.settings import settings
    from nbretouch._pipeline import consent
    from nbretouch._providers.registry import choose

    from .pictures import Roots
    from .scope import Scope, read_redaction
    from .takes import CellRun

    settings.model = options.model or settings.model
    if options.budget_usd is not None:
        try:
            settings.budget_usd = options.budget_usd
        except TraitError:
            raise InvalidRequestError("--budget-usd is not an amount.", "Give 0 or more dollars.") from None
    if options.allow_uploads:
        consent.grant(choose(options.allow_uploads)[0])
    scope = Scope(
        Roots.of(options.root), read_redaction(options.redact or "secrets"), CellRun(), is_server=True
    )

    provider, model = choose(settings.model)
    if not settings.enabled:
        state = "Image tools are turned off, so there are no tools."
    elif not consent.is_allowed(provider):
        state = f"image_edit is hidden until you add --allow-uploads {provider.name}."
    else:
        state = consent.meaning(provider) if consent.destination(provider) else "Nothing is uploaded."
    print(f"nbretouch-mcp: {model.full_name} in {Path.cwd()}. {state}", file=sys.stderr)
    return scope


if __name__ == "__main__":
    main()
