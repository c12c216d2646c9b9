"""CSV keeps the columns of each release in their places, and a log keeps its own."""
import csv
import itertools
import json
import re
import signal

from harness import FIXTURES, PIPETOP, Case, main, wait_for

FORMATS = FIXTURES / "formats"
RELEASED = json.loads((FIXTURES / "released" / "headers.json").read_text())
TABLES = {name: keys.split(",") for name, keys in RELEASED["tables"].items()}
LOG = ("view", FORMATS / "frames-1.jsonl", "--batch", "-n1")


def released_header(tables):
    keys = [key for name in TABLES if name in tables for key in TABLES[name]]
    return list(dict.fromkeys(["time", "table", *keys]))


class Columns(Case):
    def assert_header_starts(self, released, *args):
        header = self.pipetop(*args, "--format", "csv").stdout.splitlines()[0].split(",")
        self.assertEqual(header[:len(released)], released, "new columns go after all the old ones")
        self.assertEqual(len(header), len(set(header)))

    def test_released_columns_come_first_for_any_choice_of_tables(self):
        self.assert_header_starts(released_header(TABLES), *LOG)
        for tables in itertools.combinations_with_replacement(TABLES, 2):
            with self.subTest(tables):
                self.assert_header_starts(released_header(tables), *LOG,
                                          "--tables", ",".join(reversed(tables)))

    def test_the_columns_of_1_1_0_keep_their_places(self):
        for tables, header in RELEASED["1.1.0"].items():
            with self.subTest(tables):
                self.assert_header_starts(header.split(","), *LOG, "--tables", tables)

    def test_released_columns_come_first_in_stats_and_in_a_folder(self):
        trace = FORMATS / "trace-1.json.gz"
        for name, args in (("stats", ("stats", trace)), ("folder", ("view", FORMATS, "--batch")),
                           ("statsByPath", ("stats", trace, "--by", "path"))):
            with self.subTest(name):
                self.assert_header_starts(RELEASED[name].split(","), *args)

    def test_text_of_an_old_log_gains_no_column_of_dashes(self):
        text = self.pipetop(*LOG, "--format", "text").stdout
        titles = [sheet.splitlines()[1] for sheet in text.strip().split("\n\n")[1:]]
        self.assertEqual([re.sub(" +", " ", line.strip()) for line in titles], RELEASED["text"])


class Appending(Case):
    def append(self, start, tables="processes"):
        """What pipetop adds to a file with that content, and what it says."""
        log = self.dir / "log.csv"
        log.write_bytes(start.encode())
        said = self.pipetop(*LOG, "--tables", tables, "-o", log).stderr
        content = log.read_bytes().decode()
        self.assertTrue(content.startswith(start))
        return content[len(start):], said

    def rows(self, keys, tables="processes"):
        printed = self.pipetop(*LOG, "--tables", tables, "--format", "csv").stdout.splitlines()
        rows = [[row.get(key, "") for key in keys] for row in csv.DictReader(printed)]
        self.assertTrue(rows)
        return rows

    def test_a_log_of_the_release_keeps_its_columns_in_silence(self):
        keys, tables = released_header(TABLES), ",".join(TABLES)
        added, said = self.append(",".join(keys) + "\n", tables)
        self.assertEqual((list(csv.reader(added.splitlines())), said),
                         (self.rows(keys, tables), ""))

    def test_a_header_is_obeyed_however_it_was_saved(self):
        rows = self.rows(["pid", "mine", "table", "time"])
        for header, end in (("pid,mine,table,time\n", "\n"), ("pid, mine, table, time\n", "\n"),
                            ('\ufeff"pid","a ""b"", c",table,time\r\n', "\r\n")):
            with self.subTest(header):
                added, said = self.append(header)
                self.assertEqual(added, "".join(",".join(row) + end for row in rows))
                self.assertIn("keeps its own columns", said)

    def test_a_file_without_a_header_gets_the_usual_one(self):
        usual = self.pipetop(*LOG, "--tables", "processes", "--format", "csv").stdout
        for start in "2026-01-01T00:00:00Z,processes,7,time\n", "time," * 20000 + "\n":
            added, said = self.append(start)
            self.assertEqual(added, usual)
            self.assertIn("found no header", said)

    def test_after_sighup_the_new_file_has_a_header_of_its_own(self):
        log = self.dir / "log.csv"
        log.write_text("table,time\n")
        process = self.start(PIPETOP, "--proc-only", "-d", "0.1", "--tables", "system", "-o", log)
        wait_for(lambda: log.read_text().startswith("table,time\nsystem,"))
        log.rename(self.dir / "log.1")
        process.send_signal(signal.SIGHUP)
        wait_for(lambda: log.exists() and log.read_text().count("\n") >= 2)
        header, first, *_ = csv.reader(log.read_text().splitlines())
        self.assertEqual((header[:3], first[1], len(first)),
                         (["time", "table", "uptimeSeconds"], "system", len(header)))


if __name__ == "__main__":
    main()
