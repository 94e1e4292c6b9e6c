import shutil

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError

import nbretouch as nr

from support.pictures import opened, scene

AS_TYPED = [
    "make the dog's collar red",
    "'tis the season",
    'add a 5" screen',
    'say "hello',
    "price it at $5 or $price",
    "use {braces} and {1 + 1}",
    "make it #ff0000",
    "show -10% and -5",
    "can you make it blue?",
    "what is this??",
    r"write C:\new\table on it",
    "把按钮变成绿色 и синий 🦊",
    "two  spaces -- and a dash (unclosed [bracket",
    'replace "git push --force" with "--yes"',
    '"Sign up" becomes "Join"',
    "make it blue -ish; 100% !important",
]


@pytest.mark.parametrize("prompt", AS_TYPED)
@pytest.mark.parametrize(
    "cell",
    [
        "%image_edit photo.png --redact false {}",
        "x = 1\nfor _ in [0]:\n    r = %image_edit photo.png --redact false {}\ny = 2",
        "%%image_edit photo.png --redact false\n{}\n",
    ],
)
def test_what_is_typed_reaches_the_provider(run, openai, photo, cell, prompt):
    run(cell.replace("{}", prompt))
    assert [request.prompt for request in openai.requests] == [prompt]


@pytest.mark.parametrize(
    "line",
    [
        "photo.png add snow -n 2 --quality low",
        "-n 2 --quality=low photo.png add snow",
        'photo.png --n="2" "add snow" —quality low',
        "'photo.png' -n2 add snow --quality 'low'",
    ],
)
def test_flags_go_before_or_after_the_prompt(run, openai, photo, line):
    assert len(run(f"%image_edit {line}").outputs) == 2
    assert (openai.requests[0].prompt, openai.requests[0].fields["quality"]) == ("add snow", "low")


def test_the_magic_and_the_library_make_the_same_request(run, openai, photo):
    nr.edit(photo, "add snow", region=(10, 20, 90, 100), redact="personal", take=2)
    assert run(
        "%image_edit photo.png add snow --region (10, 20, 90, 100) --redact personal --take 2"
    ).replayed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("photo.png add snow --modle openai", "Did you mean --model"),
        ("photo.png add snow -model openai", "Did you mean --model"),
        ("photo.png add snow -m openai", "Did you mean --model"),
        ("photo.png add snow --n2", "no flag --n2"),
        ("photo.png add snow --model", "--model needs a value"),
        ("photo.png add snow --style --take 2", "--style needs a value"),
        ("photo.png a fox --style wood cut", "middle of the prompt"),
        ("photo.png snow -n 1 -n 2", "twice"),
        ("photo.png snow -n two", "`n` is not valid"),
        ("photo.png snow --out 2r", "not a variable's name"),
        ("photo.png snow --upload-as-is=false", "takes no value"),
        ("$nothing snow", "nothing has no value"),
        ("--take 2", "No picture is named"),
        ("photo.png", "prompt is empty"),
    ],
)
def test_mistakes_are_errors_and_send_nothing(run, openai, photo, line, message):
    with pytest.raises(nr.InvalidRequestError, match=message):
        run(f"%image_edit {line}")
    assert not openai.requests


@pytest.mark.parametrize(
    "typed", ['"my shot 1.png"', "'my shot 1.png'", "“my shot 1.png”", "my shot 1.png", r"my\ shot\ 1.png"]
)
def test_paths_may_hold_spaces(run, openai, photo, typed):
    shutil.copy(photo, "my shot 1.png")
    assert run(f"%image_edit {typed} add snow").source.requested_path == "my shot 1.png"
    assert openai.requests[0].prompt == "add snow"


def test_variables_stand_for_pictures(run, shell, openai):
    shell.user_ns |= {"pictures": [scene((96, 64)), scene((64, 64), 1)]}
    run("def edit(mine):\n    r = %image_edit $mine snow --references $pictures[1]\n    return r")
    run("r = edit(pictures[0])")
    run("%%image_edit $r --out second\nmore\nsnow")
    assert [opened(image).size for image in openai.requests[0].images] == [(96, 64), (64, 64)]
    assert shell.user_ns["second"].parent_id == shell.user_ns["r"].run_id
    assert openai.requests[1].prompt == "more\nsnow"


def test_generate_and_preview(run, stand_in, photo):
    assert run("%image_edit photo.png snow --preview").destination == stand_in.url
    assert not stand_in.requests
    assert isinstance(run("%image_generate a fox --style woodcut"), nr.GenerateResult)
    assert stand_in.requests[0].prompt == "a fox\nStyle: woodcut"


def test_an_expected_error_is_one_message(shell, stand_in, photo, capsys):
    assert not shell.run_cell("%image_edit photo.png snow").success
    shown = capsys.readouterr().out
    assert "%image_tools allow openai" in shown
    assert "Traceback" not in shown
    assert max(map(len, shown.splitlines())) <= 90


def test_help_lists_every_option(run, capsys):
    run("%image_edit --help")
    shown = capsys.readouterr().out
    assert all(flag in shown for flag in ("--aspect-ratio", "--upload-as-is", "--preview", "--out", "-n"))


def test_image_tools_switches_consent_and_the_toggle(run, stand_in, photo, capsys):
    run("%image_tools allow openai")
    run("%image_edit photo.png snow")
    run("%image_tools")
    shown = capsys.readouterr().out
    assert "sensitive pixels" in shown
    assert "Results go to: nbretouch-runtime\n" in shown
    assert f"allowed      {stand_in.url}" in shown
    run("%image_tools revoke")
    with pytest.raises(nr.ConsentError):
        run("%image_edit photo.png rain")
    run("%image_tools off")
    with pytest.raises(nr.ToolsDisabledError):
        run("%image_edit photo.png snow")
    run("%image_tools models")
    assert "gpt-image-2.6-flare" in capsys.readouterr().out
    with pytest.raises(nr.InvalidRequestError, match="Did you mean allow"):
        run("%image_tools alow openai")


def test_config_reaches_the_settings(run):
    run("%config ImageTools.max_images_per_call = 7")
    assert nr.settings.max_images_per_call == 7


def test_results_stay_beside_the_notebook_after_chdir(run, openai, photo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    run("import os; os.chdir('elsewhere')")
    assert run("%image_edit ../photo.png snow").outputs[0].path.is_relative_to(tmp_path / "nbretouch-runtime")


@pytest.mark.parametrize(
    ("typed", "whole"),
    [
        ("%image_edit pho", "%image_edit photo.png"),
        ("r = %image_edit photo.png snow --asp", "r = %image_edit photo.png snow --aspect-ratio"),
        ("%%image_edit photo.png --model gemi", "%%image_edit photo.png --model gemini"),
        (
            "%image_generate --model=xai:grok-imagine-image-",
            "%image_generate --model=xai:grok-imagine-image-2.0",
        ),
        ('%image_edit "my sh', '%image_edit "my shots/'),
        ("%image_tools allow openr", "%image_tools allow openrouter"),
    ],
)
def test_tab_completion(shell, photo, tmp_path, typed, whole):
    (tmp_path / "my shots").mkdir()
    with provisionalcompleter():
        found = [typed[: c.start] + c.text for c in shell.Completer.completions(typed, len(typed))]
    assert found[0] == whole


def test_a_magic_line_inside_a_string_is_left_alone(run):
    assert run('"""\n%image_edit a.png why?\n"""') == "\n%image_edit a.png why?\n"


def test_unloading_removes_everything(run, shell):
    run("%unload_ext nbretouch")
    assert not shell.Completer.custom_matchers
    with pytest.raises(UsageError):
        run("%image_tools")
