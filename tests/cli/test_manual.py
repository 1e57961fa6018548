"""The option tables, the help, the manual and the completions agree, and the project installs."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

DOCS = ROOT / "Documentation"
COMMANDS = sorted(path.stem for path in (ROOT / "builtin").glob("*.c"))
OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")


def options_in_help(perfdig, command: str) -> set[str]:
    rows = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", perfdig("help", command).out, re.M)
    return {name for row in rows for name in row if name}


def options_in_page(page: str) -> set[str]:
    """Those that lead an item of a list."""
    heads = re.findall(r"^- (`-.*?):(?: |$)", (DOCS / f"{page}.md").read_text(), re.M)
    return {name for head in heads for name in OPTION.findall(head)}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_exactly_the_options_of_the_help(perfdig, command):
    helped, own = options_in_help(perfdig, command), options_in_page(f"perfdig-{command}")
    assert own <= helped
    section = (DOCS / f"perfdig-{command}.md").read_text().partition("## Options")[2]
    referred = re.findall(r"\]\((perfdig[\w-]*)\.md\)", section.partition("\n- ")[0])
    assert helped <= own.union(*map(options_in_page, referred))
    listed = set(perfdig(command, "--list-opts").lines)
    assert {name for name in helped if name.startswith("--")} <= listed


def test_the_main_page_has_every_command_and_no_stale_option(perfdig):
    page = (DOCS / "perfdig.md").read_text()
    assert all(f"perfdig-{command}.md" in page for command in COMMANDS)
    assert set(COMMANDS) <= set(perfdig("--list-cmds").lines)
    known = {"-h", "--help", "--version", "--no-pager", "--list-cmds", "--list-opts"}
    assert options_in_page("perfdig") <= known.union(
        *(options_in_help(perfdig, c) for c in COMMANDS)
    )


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.native
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("scr", ["script"]),
        ("script --no-inl", ["--no-inline"]),
        ("stat report --per-so", ["--per-socket"]),
        ("script -i x", []),
    ],
)
def test_completion(perfdig, line, offered):
    words = f"{perfdig.path} {line}"
    scripts = {
        "bash": f"source completion/perfdig.bash; COMP_WORDS=({words});"
        f' COMP_CWORD={len(line.split())}; _perfdig {perfdig.path}; echo "${{COMPREPLY[@]}}"',
        "zsh": f"words=({words}); CURRENT=$#words; _files() {{ }};"
        " compadd() { print -r -- ${(M)@:#$words[-1]*} };"
        " () { source completion/perfdig.zsh }",
    }
    for shell, script in scripts.items():
        done = subprocess.run([shell, "-c", script], cwd=ROOT, capture_output=True, text=True)
        assert (done.stdout.split(), done.stderr) == (offered, "")


@pytest.mark.native
def test_install_and_uninstall(perfdig, tmp_path):
    build, stage = tmp_path / "build", tmp_path / "a stage"
    build.mkdir()
    shutil.copy(perfdig.path, build)

    def make(goal: str) -> set[str]:
        variables = [f"BUILD={build}", f"DESTDIR={stage}", "prefix=/opt/p"]
        command = ["make", "-s", "-o", build / "perfdig", *variables, goal]
        subprocess.run(command, cwd=ROOT, env=perfdig.environment, check=True)
        return {str(p.relative_to(stage / "opt/p")) for p in stage.rglob("*") if p.is_file()}

    pages = {f"share/man/man1/perfdig-{command}.1" for command in COMMANDS}
    assert make("install") >= {"bin/perfdig", "share/man/man1/perfdig.1", *pages}
    for command in COMMANDS:
        page = Path(stage, f"opt/p/share/man/man1/perfdig-{command}.1").read_text()
        assert re.search(r"^\.SH\sNAME$.*^\.SH\sOPTIONS$", page, re.M | re.S)
    assert make("uninstall") == set()
