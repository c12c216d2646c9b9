"""Any field of any service: `dump` against `capnp decode`, --field, and the tree of a message."""
import codecs
import json
import math
import random
import re
import shutil
import struct
import subprocess
import time
import unittest

from harness import FIXTURES, PATIENCE, PIPETOP, Batch, Case, main, row, wait_for
from msgq import Queue, event, restamped, split
from tmux import Terminal

CHECKOUT = FIXTURES / "checkout"
SCHEMA = ["-I", CHECKOUT / "opendbc_repo/opendbc/car", CHECKOUT / "openpilot/cereal/log.capnp"]
ROOT = ("--source-root", CHECKOUT)
START = 1000 * 10**9

EVERYTHING = r"""(
  numbers = (flag = true, i8 = -128, u64 = 18446744073709551615, i16 = -2, f32 = 0.1, u8 = 255,
             i32 = -2147483648, f64 = 1e-300, u16 = 65535, i64 = -9007199254740993,
             u32 = 4294967295, gear = drive),
  defaults = (i8 = 5, text = "caf\xc3\xa9 \x1b[2J \"\\ \000 end", data = "\000\377"),
  shapes = [(), (count = 7, kind = (box = (width = 3, fill = (colour = 9))), struct = -1),
            (note = "", kind = (next = (kind = (box = (height = nan, fill = (label = "deep"))))),
             deprecated = (old = true))],
  lists = (flags = [true, false, true, true, false, false, false, false, true],
           floats = [inf, -inf, 3.4028235e38, 1e-45, 16777216], gears = [park, unknown],
           texts = ["a", ""], blobs = ["\001\002", ""], rows = [[1, -1], []], voids = [void, void],
           empties = [(), (), ()]),
  pair = (key = "k", rest = [(value = (u8 = 1))],
          swapped = (key = (i8 = 2), rest = [(value = "v")]))
)"""


def capnp(verb, data, *options, check=True):
    if not shutil.which("capnp"):
        raise unittest.SkipTest("capnp is not installed")
    return subprocess.run(["capnp", verb, *options, *SCHEMA, "Event"], input=data, check=check,
                          capture_output=True)


def encode(*bodies, period=10**8):
    """A log of one Event for each text, such as `carState = ()`."""
    text = "".join(f"(logMonoTime = {START + i * period}, {body})" for i, body in enumerate(bodies))
    return capnp("encode", text.encode()).stdout


def parse_decoded(line):
    """A line of `capnp decode --short`: strings become bytes, and other words text."""
    tokens = re.findall(rb'"(?:\\.|[^"\\])*"|<[^>]*>|[][(),=]|[^][(),= \n]+', line)[::-1]

    def value():
        token = tokens.pop()
        if token not in (b"(", b"["):
            return codecs.escape_decode(token[1:-1])[0] if token[:1] == b'"' else token.decode()
        items = []
        while tokens[-1] not in (b")", b"]"):
            items.append(value())
            if tokens[-1] in (b",", b"="):
                tokens.pop()
        tokens.pop()
        if token == b"[":
            return items
        return items[0] if len(items) == 1 else dict(zip(items[::2], items[1::2]))
    return value()


def same_number(word, ours):
    """The decoder gives a Float32 eight digits at most, and some take nine."""
    theirs, ours = float(word), float(ours)
    return (math.isclose(theirs, ours, rel_tol=1e-7, abs_tol=1e-45)
            or math.isnan(theirs) and math.isnan(ours))


def same(theirs, ours):
    if isinstance(theirs, dict):
        return theirs.keys() == ours.keys() and all(same(theirs[key], ours[key]) for key in ours)
    if isinstance(theirs, list):
        return len(theirs) == len(ours) and all(map(same, theirs, ours))
    if isinstance(theirs, bytes):
        repaired = re.sub("[\udc80-\udcff]", "\ufffd", theirs.decode(errors="surrogateescape"))
        return ours in (repaired, theirs.hex())
    if ours is None or isinstance(ours, bool):
        return theirs == {None: "void", True: "true", False: "false"}[ours] or theirs[0] == "<"
    if isinstance(ours, int) and re.fullmatch(r"-?\d+", theirs):
        return int(theirs) == ours
    return theirs == ours or same_number(theirs, ours)


def drive(count=50):
    """A car that gains 0.5 m/s with each message, from -5."""
    return [f'carState = (vEgo = {i / 2 - 5}, gear = drive, cruise = (speed = {i}), '
            f'buttons = [(name = "set"), (name = "cancel", pressed = true)])' for i in range(count)]


class Fields(Case):
    def log(self, data, name="rlog"):
        (self.dir / name).write_bytes(data)
        return name

    def dump(self, data, *args, **options):
        output = self.pipetop("dump", *args, "--log", self.log(data), *ROOT, **options).stdout
        return [json.loads(line) for line in output.split("\n")[:-1]]

    def refusal(self, *args, status=2):
        return self.pipetop(*args, status=status).stderr


class Dump(Fields):
    def assert_as_decoded(self, log):
        lines = capnp("decode", log, "--short").stdout.splitlines()
        dumped = self.dump(log, "forkPlan", "carState", "can", "logMessage")
        self.assertEqual(len(lines), len(dumped))
        for line, ours in zip(lines, dumped):
            self.assertIn(ours.pop("service"), ours)
            self.assertTrue(same(parse_decoded(line), ours), f"\n{line}\n{ours}")

    def test_every_kind_of_value_is_what_capnp_decodes(self):
        self.assert_as_decoded(encode(
            f"forkPlan = {EVERYTHING}", "forkPlan = (defaults = ())", "can = [(u8 = 1), ()]",
            'valid = false, logMessage = "hello"', *drive(2)))

    def test_messages_in_many_segments_too(self):
        text = f"(logMonoTime = 1, forkPlan = {EVERYTHING})".encode()
        self.assert_as_decoded(capnp("encode", text, "--segment-size=3").stdout)

    def test_and_those_with_any_byte_changed_that_it_still_accepts(self):
        whole, seeded, accepted = encode(f"forkPlan = {EVERYTHING}"), random.Random(1), []
        for _ in range(80):
            message = bytearray(whole)
            message[seeded.randrange(40, len(whole))] ^= 1 << seeded.randrange(8)
            decoded = capnp("decode", message, "--short", check=False)
            if decoded.returncode == 0 and not decoded.stderr and len(decoded.stdout) < 10000:
                accepted.append(message)
        self.assertGreater(len(accepted), 30)
        self.assert_as_decoded(b"".join(accepted))

    def test_a_null_pointer_that_is_named_gives_its_default(self):
        names = [f"forkPlan.defaults.{name}" for name in (
            "text", "data", "list", "car.vEgo", "car.gear", "car.buttons.name", "shapes.kind",
            "shapes.count", "u64")]
        line, = self.dump(encode("forkPlan = ()"), *names, "forkPlan.lists.texts")
        self.assertEqual([line[name] for name in names], [
            'tab\tquote" AA', "00ff7a", [[1, -2], []], 3, "park", ["set"],
            {"box": {"width": 2, "height": 1, "fill": {"grey": 0}}}, None, 2**64 - 1])
        self.assertEqual(line["forkPlan.lists.texts"], [])

    def test_a_line_has_the_envelope_and_the_named_fields(self):
        lines = self.dump(encode(*drive(3), 'logMessage = "x"'), "carState.vEgo", "carState.vEgo",
                          "carState.buttons[-1].name", "carState.buttons.2.name",
                          "carState.buttons.pressed", "-n", 2)
        self.assertEqual(len(lines), 2)
        self.assertEqual(lines[1], {
            "service": "carState", "logMonoTime": START + 10**8, "valid": True,
            "carState.vEgo": -4.5, "carState.buttons[-1].name": "cancel",
            "carState.buttons.2.name": None, "carState.buttons.pressed": [False, True]})

    def test_a_damaged_pointer_is_null_and_a_circle_is_refused(self):
        message = bytearray(encode("carState = (cruise = (speed = 1))"))
        message[-24:-22] = b"\xfc\x7f"
        self.assertIsNone(self.dump(message, "carState.cruise.speed")[0]["carState.cruise.speed"])
        message = bytearray(encode("forkPlan = (pair = ())"))
        message[-8:] = struct.pack("<iHH", -3 << 2, 0, 3)
        self.assertIn("64 levels", self.refusal("dump", "forkPlan", "--log", self.log(message),
                                                *ROOT, status=1))

    def test_a_wrong_name_gets_the_nearest(self):
        for name, advice in (("carState.vEog", "the nearest is carState.vEgo"),
                             ("carstate.vEgo", "the nearest is carState"),
                             ("standstill", "the nearest is carState.standstill"),
                             ("carState.yaw", "the nearest is carState.yawDEPRECATED"),
                             ("carState.buttons.0.nam", "the nearest is carState.buttons.0.name"),
                             ("carState.vEgo.x", "carState.vEgo has no fields"),
                             ("carState.vEgo[0]", "carState.vEgo is no list"),
                             ("carState.buttons[x]", "as in carState.buttons[0]"),
                             ("carState.", "a name is missing"),
                             ("valid", "no service")):
            self.assertIn(advice, self.refusal("dump", name, "--log", "none", *ROOT))

    def test_what_is_missing_or_damaged_is_said(self):
        log = encode(*drive(3))
        self.assertIn("--source-root",
                      self.refusal("dump", "carState", "--log", "x", "--root", self.dir, status=1))
        self.assertIn("no rlog or qlog", self.refusal(
            "dump", "carState", "--log", self.log(b"plain text\n"), *ROOT, status=1))
        cut = self.pipetop("dump", "carState", "can", "--log", self.log(log[:-8]), *ROOT)
        self.assertEqual(cut.stdout.count("\n"), 2)
        self.assertIn("cut short", cut.stderr)
        self.assertIn("the log has no can", cut.stderr)

    def test_the_schema_is_found_on_a_device_and_however_it_was_saved(self):
        checkout = shutil.copytree(CHECKOUT, self.dir / "data/openpilot")
        (checkout / "openpilot/cereal").rename(checkout / "cereal")
        path = checkout / "cereal/log.capnp"
        text = path.read_text()
        for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
            path.write_bytes(saved)
            self.assertIn('"carState.vEgo":-5}', self.pipetop(
                "dump", "carState.vEgo", "--log", self.log(encode(*drive(1))), "--root",
                self.dir).stdout)


class Live(Fields):
    def setUp(self):
        super().setUp()
        self.queue = Queue(self.dir / "msgq_carState")
        # Far more than the head of a message, which is all that is read of most services.
        self.messages = split(encode(*(
            f'carState = (vEgo = {i}, buttons = [(name = "{"x" * 900}"), (name = "last{i}")])'
            for i in range(20))))

    def send(self, index):
        self.queue.send(restamped(self.messages[index], time.monotonic_ns()))

    def test_dump_prints_every_message_and_takes_no_slot(self):
        dump = Batch(self.start(PIPETOP, "dump", "carState.buttons.1.name", "--bus", self.dir,
                                *ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        wait_for(lambda: self.send(0) or not dump.lines.empty())
        for index in range(1, 20):
            self.send(index)
        names = [dump.until(lambda line: line["carState.buttons.1.name"] != "last0")
                 ["carState.buttons.1.name"] for _ in range(1, 20)]
        self.assertEqual(names, [f"last{i}" for i in range(1, 20)])
        self.assertEqual(self.queue.words[0], 0)
        dump.process.terminate()
        self.assertEqual(dump.process.wait(PATIENCE), 0)

    def test_dump_says_what_it_waits_for(self):
        result = self.pipetop("dump", "can", "--bus", self.dir, "--duration", 2.1, *ROOT)
        self.assertEqual((result.stdout, result.stderr),
                         ("", "pipetop: waiting for can (1 queue)\n"))

    def test_a_field_is_followed(self):
        batch = self.batch("--bus", self.dir, "-d", 0.1, "--field", "carState.vEgo", *ROOT)
        batch.until(lambda frame: self.send(7) or row(frame["fields"], name="carState.vEgo", max=7))

    def test_the_tree_starts_from_what_the_queue_holds_and_follows_it(self):
        self.send(3)
        t = Terminal(self, "--bus", self.dir, "-d", 0.2, *ROOT)
        t.wait("carState")
        t.press("1", "Enter")
        t.match(r"vEgo +3 ")
        self.send(4)
        t.match(r"vEgo +4 ")
        t.press("/", "1.name", "Enter")
        t.match(r'buttons.1.name +"last4"')
        t.press("Enter")
        t.match(r"(?s)carState.buttons.1.name.*\n ?last4")
        t.press("Escape")
        t.wait("Message")
        t.press("Tab")
        t.wait("Subscribers")
        t.quit()

    def test_two_buses_are_kept_apart(self):
        (self.dir / "other").mkdir()
        other = Queue(self.dir / "other/msgq_carState")
        buses = ("--bus", self.dir, "--bus", self.dir / "other", *ROOT)

        def send_both():
            self.send(3)
            other.send(restamped(self.messages[8], time.monotonic_ns()))

        send_both()
        t = Terminal(self, *buses, "-d", 0.2)
        t.wait("carState")
        t.press("1", "Enter")
        t.wait("vEgo")
        send_both()
        self.assertRegex(t.wait("MSGS 1"), r"vEgo +3 ")
        t.press("Escape")
        t.wait("Services")
        t.press("Down", "Enter")
        t.match(r"vEgo +8 ")
        t.quit()
        self.assertIn("one bus", self.refusal("dump", "carState", *buses))

    def test_without_a_schema_the_detail_says_so(self):
        self.send(3)
        t = Terminal(self, "--bus", self.dir, "--source-root", self.dir, size=(160, 30))
        t.wait("carState")
        t.press("1", "Enter")
        t.wait("Subscribers")
        t.press("Tab")
        t.wait("there is no cereal/log.capnp")
        t.quit()

    def test_a_capture_and_its_trace_have_the_field(self):
        process = self.start(PIPETOP, "capture", "--bus", self.dir, "--duration", 1, "-o", "c.json",
                             "--trace", "t.json", "--field", "carState.vEgo", *ROOT,
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: self.send(9) or process.poll() is not None)
        (self.dir / "b").write_text("carState.vEgo.max < 9\n")
        self.assertIn("carState.vEgo.max", self.pipetop("check", "c.json", "--budget", "b",
                                                        status=3).stdout)
        trace = json.loads((self.dir / "t.json").read_text())
        self.assertTrue(row(trace, ph="C", args={"carState.vEgo": 9}))


class Recorded(Fields):
    def setUp(self):
        super().setUp()
        self.log(encode(*drive()))

    def test_a_field_is_in_frames_of_every_format(self):
        follow = ("--field", "carState.vEgo", "--field", "carState.gear", "--field",
                  "carState.buttons[1].pressed", "--field", "carState.buttons.5.pressed", *ROOT)
        fields = self.frames("view", "rlog", *follow)[-1]["fields"]
        self.assertTrue(row(fields, name="carState.vEgo", value=19.5, count=50, min=-5, mean=7.25))
        self.assertTrue(row(fields, name="carState.gear", value=2, label="drive"))
        self.assertTrue(row(fields, name="carState.buttons.1.pressed", value=1))
        self.assertTrue(row(fields, name="carState.buttons.5.pressed", value=None, count=0))
        for form, pattern in (("text", r"carState.vEgo +19.5"), ("csv", r"fields,.*carState.vEgo"),
                              ("prometheus", r'field_value.*field="carState.vEgo"\} 19.5')):
            self.assertRegex(self.pipetop("view", "rlog", "--format", form, *follow).stdout,
                             pattern)

    def test_a_budget_holds_a_field(self):
        follow = ("--budget", "b", "--field", "carState.vEgo", *ROOT)
        (self.dir / "b").write_text("carState.vEgo.max <= 19.5\ncarState.vEgo.min >= -5\n")
        self.pipetop("check", "rlog", *follow)
        self.assertFalse(row(self.frames("view", "rlog", *follow)[-1]["findings"], kind="budget"))
        (self.dir / "b").write_text("carState.vEgo.max <= 19\n")
        self.pipetop("check", "rlog", *follow, status=3)
        self.assertTrue(row(self.frames("view", "rlog", *follow)[-1]["findings"], kind="budget",
                            subject="carState.vEgo.max"))
        (self.dir / "b").write_text("carState.vEog.max <= 19\n")
        for command in ("check", "view"):
            self.assertIn("the nearest is carState.vEgo.max",
                          self.refusal(command, "rlog", *follow, status=1))

    def test_only_a_number_can_be_followed(self):
        for name, advice in (("carState.vEog", "the nearest is carState.vEgo"),
                             ("carState.cruise", "such as .enabled"),
                             ("carState.buttons.pressed", "needs an index"),
                             ("logMessage", "it is Text")):
            self.assertIn(advice, self.refusal("view", "rlog", "--field", name, *ROOT))

    def test_the_schema_names_the_services_of_a_fork(self):
        self.log(b"".join(event(tag, START + tag) for tag in (21, 22, 24, 200)))
        for options, name in (((), "tag24"), (ROOT, "forkPlan")):
            self.assertCountEqual(
                [each["name"] for each in self.frames("view", "rlog", *options)[-1]["services"]],
                ["carState", "carControl", name, "tag200"])

    def test_the_tree_opens_plots_and_moves_with_time(self):
        t = Terminal(self, "view", "rlog", *ROOT, size=(120, 30))
        t.wait("carState")
        t.press("1", "Enter")
        t.match(r"vEgo +0 .*Float32 +speed, in m/s")
        t.press("Enter")
        t.wait("─ vEgo 0,")
        t.press("}")
        t.wait("─ vEgo 19.5,")
        t.press("Down", "Down", "Down", "Down", "Enter")
        t.match(r"(?s)- cruise.*  speed +49 ")
        t.press(",")
        t.match(r"  speed +40 ")
        t.press("Enter")
        t.wait_gone("enabled")
        t.quit()

    def test_redaction_keeps_text_out_of_the_tree(self):
        t = Terminal(self, "view", "rlog", "--redact", *ROOT)
        t.wait("carState")
        t.press("1", "Enter", "/", "buttons", "Enter")
        self.assertNotIn("cancel", t.wait("buttons.1.name", "6 bytes"))
        t.quit()


class Route(Fields):
    """Twelve minutes at 10 Hz, in which the speed rises by 1 a second, from -600."""

    def setUp(self):
        super().setUp()
        template = encode("carState = (vEgo = 1.5)")
        for segment in range(12):
            (self.dir / f"r/{segment}").mkdir(parents=True)
            self.log(b"".join(
                restamped(template.replace(struct.pack("<f", 1.5), struct.pack("<f", i / 10 - 600)),
                          START + i * 10**8)
                for i in range(600 * segment, 600 * segment + 600)), f"r/{segment}/rlog")

    def test_dump_and_check_cover_all_of_it(self):
        lines = self.pipetop("dump", "carState.vEgo", "--log", "r", *ROOT).stdout.splitlines()
        self.assertEqual([round(10 * json.loads(line)["carState.vEgo"]) for line in lines],
                         list(range(-6000, 1200)))
        (self.dir / "b").write_text("carState.vEgo.min <= -600\ncarState.vEgo.max >= 119.9\n"
                                    "carState.vEgo.p50 > -241\ncarState.vEgo.p50 < -239\n")
        self.pipetop("check", "r", "--budget", "b", "--field", "carState.vEgo", *ROOT)

    def test_the_tree_goes_to_any_moment(self):
        t = Terminal(self, "view", "r", "--field", "carState.vEgo", *ROOT)
        t.wait("carState")
        t.press("1", "Enter")
        for seconds in 700, 61, 659, 5:
            t.press("@", str(seconds), "Enter")
            t.match(rf"(?s)─ vEgo {seconds - 600}[.,].*  vEgo +{seconds - 600} ")
        t.quit()


if __name__ == "__main__":
    main()
