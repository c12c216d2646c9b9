"""make install and uninstall, and what they install: completions and the example unit."""
import json
import re
import shlex
import shutil
import subprocess
import unittest

from harness import BUILD, PATIENCE, PIPETOP, SOURCE, Case, main
from tmux import Terminal

COMPLETION = SOURCE / "scripts" / "completion"
UNIT = SOURCE / "docs" / "examples" / "pipetop-recorder.service"


def run(*argv, **options):
    result = subprocess.run([str(arg) for arg in argv], stdin=subprocess.DEVNULL, encoding="utf-8",
                            capture_output=True, timeout=PATIENCE * 2, **options)
    if result.returncode != 0:
        raise AssertionError(f"{argv} ended with {result.returncode}: {result.stderr}")
    return result.stdout


def require(program):
    if not shutil.which(program):
        raise unittest.SkipTest(f"{program} is not installed")


class Install(Case):
    def setUp(self):
        super().setUp()
        self.stage = self.dir / "a staging folder"
        self.prefix = self.stage / "opt" / "p"

    def make(self, *targets):
        # Only the steps that copy: `install` itself would build while other tests run.
        run("env", "-u", "MAKEFLAGS", "make", "-C", BUILD, "-o", "pipetop", "-o", "Makefile",
            "-o", "manual.stamp", *targets, f"DESTDIR={self.stage}", "prefix=/opt/p")

    def installed(self):
        return {str(path.relative_to(self.prefix)): path.stat().st_mode & 0o777
                for path in self.stage.rglob("*") if path.is_file()}

    def test_everything_goes_under_destdir_and_prefix(self):
        self.make("install-exec", "install-data")
        data = ["bash-completion/completions/pipetop", "zsh/site-functions/_pipetop",
                *(f"man/man{page.suffix[1:]}/{page.name}" for page in SOURCE.glob("man/*")),
                *(f"doc/pipetop/examples/{file.name}" for file in UNIT.parent.iterdir())]
        self.assertEqual(self.installed(),
                         {"bin/pipetop": 0o755, **{f"share/{path}": 0o644 for path in data}})
        self.assertRegex(run(self.prefix / "bin" / "pipetop", "--version"), r"^pipetop \d")

    def test_uninstall_removes_all_of_ours_and_nothing_else(self):
        self.make("install-exec", "install-data")
        others = {"share/man/man5/other.5", "share/doc/pipetop/examples/my.budget"}
        for other in others:
            (self.prefix / other).parent.mkdir(parents=True, exist_ok=True)
            (self.prefix / other).touch()
        self.make("uninstall")
        self.assertEqual(set(self.installed()), others)


class Manual(Case):
    """The pages as they are installed, with the lists that the build writes."""

    def page(self, name):
        require("mandoc")
        path = BUILD / "manual" / name
        self.assertEqual(run("mandoc", "-T", "lint", "-W", "warning", path), "")
        return re.sub(".\b", "", run("mandoc", "-T", "ascii", "-O", "width=300", path))

    def test_every_list_is_filled_in(self):
        for source in SOURCE.glob("man/*"):
            self.assertNotIn("make lists", self.page(source.name))

    def test_every_table_of_keys_is_listed(self):
        pages = self.page("pipetop.1") + self.page("pipetop-traces.7")
        titles = [title for file in SOURCE.glob("src/ui/**/*.c")
                  for title in re.findall(r'KEYMAP\("(.*?)"', file.read_text())]
        self.assertIn("Everywhere", titles)
        for title in titles:
            self.assertIn(f"\n   {title}\n", pages)

    def test_keys_that_mean_something_to_mdoc_stay_keys(self):
        page = self.page("pipetop.1")
        for keys in [r"? (h F1)", r"/ (\ F4)", r", (Left) . (Right) [ ]", "1-9"]:
            self.assertIn(f" {keys} ", page.replace("\n", " "))

    def test_every_key_of_a_real_frame_is_listed(self):
        page = self.page("pipetop-columns.7")
        frame = json.loads(self.pipetop("--proc-only", "--format=json", "-n1", "-d0.1").stdout)
        for key in [*frame, *frame["system"], *frame["processes"][0]]:
            self.assertRegex(page, rf"\b{key}\b")
        self.assertRegex(page, r"waitPercent +WAIT% +time runnable")
        self.assertRegex(page, r"kind +KIND +what is wrong: .*bottleneck")


class Completion:
    """What both shells must offer. complete(line) gives the candidates for its last word."""

    def setUp(self):
        super().setUp()
        (self.dir / "bin").mkdir()
        (self.dir / "bin" / "pipetop").symlink_to(PIPETOP)
        (self.dir / "run one.json").touch()
        (self.dir / "runs").mkdir()

    def commands(self):
        listing = run(PIPETOP, "--help").split("\n\n")[1].splitlines()[1:]
        return {line.split()[0] for line in listing}

    def test_every_command(self):
        self.assertLessEqual({"capture", "compare", "check", "stats", "view", "why"},
                             self.commands())
        self.assertEqual(self.complete("pipetop "), self.commands())

    def test_every_option_in_the_help_of_every_command(self):
        for command in ["", *self.commands()]:
            with self.subTest(command):
                listing = run(PIPETOP, *command.split(), "--help").split("Options:")[1]
                options = {re.search(r"--[a-z-]+", line)[0]
                           for line in listing.strip().split("\n\n")[0].splitlines()}
                self.assertIn("--version", options)
                self.assertEqual(self.complete(f"pipetop {command} --"), options)

    def test_the_values_of_options(self):
        self.assertEqual(self.complete("pipetop why --format "), {"text", "json", "markdown"})
        self.assertEqual(self.complete("pipetop -b --format=c"), {"csv"})
        self.assertEqual(self.complete("pipetop stats --by "), {"name", "path"})
        self.assertEqual(self.complete("pipetop --dir ru"), {"runs"})
        self.assertEqual(self.complete("pipetop -o ru"), {"runs", "run one.json"})
        self.assertEqual(self.complete("pipetop view --delay ru"), set())

    def test_operands(self):
        self.assertEqual(self.complete("pipetop view --follow ru"), {"runs", "run one.json"})
        self.assertIn("sleep", self.complete("pipetop capture -o x -- slee"))


class Bash(Completion, Case):
    SCRIPT = r"""
        PATH=$PWD/bin:$PATH
        . "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _pipetop "$1" "${@: -1}" "${@: -2:1}"
        printf '%s\n' "${COMPREPLY[@]}"
    """

    def complete(self, line):
        words = re.split(" +", line.replace("=", " = "))
        offered = run("bash", "-c", self.SCRIPT, COMPLETION / "pipetop.bash", *words, cwd=self.dir)
        return set(offered.splitlines()) - {""}


class Zsh(Completion, Case):
    # zsh completes only in a terminal. This notes the matches of each Tab in a file.
    ZSHRC = r"""
        path=($PWD/bin $path) fpath=($COMPLETION $fpath) PS1='ready> '
        autoload -U compinit && compinit -u -D
        compadd() {
            local -a found
            [[ ${@[1,(i)(-|--)]} == *-(O|A|D)\ * ]] || builtin compadd -O found "$@"
            (( $#found )) && print -rl -- ${(Q)found} >>offered
            builtin compadd "$@"
        }
        note() { : >offered; zle complete-word; BUFFER=; zle -M "completed $((++count))." }
        zle -N note && bindkey '^I' note
        unsetopt auto_list
    """

    def setUp(self):
        require("zsh")
        super().setUp()
        (self.dir / ".zshrc").write_text(self.ZSHRC)
        self.terminal = Terminal(self, command="exec zsh -d",
                                 env={"ZDOTDIR": self.dir, "COMPLETION": COMPLETION})
        self.terminal.wait("ready>")
        self.count = 0

    def complete(self, line):
        self.count += 1
        self.terminal.type(line + "\t")
        self.terminal.wait(f"completed {self.count}.")
        return set((self.dir / "offered").read_text().splitlines())


class RecorderUnit(Case):
    def test_its_command_runs(self):
        command = re.search(r"^ExecStart=(.*)", UNIT.read_text().replace("\\\n", ""), re.M)[1]
        program, *args = shlex.split(command.replace("${STATE_DIRECTORY}", "."))
        self.assertEqual(program, "pipetop")
        self.pipetop(*args, "--proc-only", "-n", 1, "-d", 0.1)

    def test_systemd_accepts_it(self):
        require("systemd-analyze")
        unit = self.dir / UNIT.name
        unit.write_text(UNIT.read_text().replace("ExecStart=pipetop", f"ExecStart={PIPETOP}"))
        result = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], encoding="utf-8",
                                capture_output=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn(UNIT.name, result.stderr)


if __name__ == "__main__":
    main()
