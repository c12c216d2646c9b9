"""`stats`, `compare` and `view` on puffin:// and tracy://, and on tracy-csvexport's rows."""
import gzip
import json
import queue
import socket
import struct
import unittest

import chrome_trace
from harness import BUILD, FIXTURES, PATIENCE, Case, main, row, wait_for
from profiler_mock import (PROTOCOLS, Server, Tracy, drain, puffin_frame, puffin_packets,
                           recorded_tracy, split_puffin_packets)
from tmux import Terminal

DATA = FIXTURES / "profilers"
needs_lz4 = unittest.skipUnless("#define HAVE_LZ4 1" in (BUILD / "config.h").read_text(),
                                "this build lacks lz4")


def game(count, slow=(), first=0, ids=None):
    """Frames of 10 ms, 50 ms apart. In a slow one the main thread waits 30 ms longer."""
    ids = {} if ids is None else ids
    for number in range(first, first + count):
        at, extra = 50 * number, 30 * (number in slow)
        yield puffin_frame(number, {
            "main": [("frame", at, at + 10 + extra, ("layout", at, at + 4),
                      ("[WAIT] join", at + 4, at + 9 + extra))],
            "pool": [("decode", at + 4.5, at + 8.5 + extra)]}, ids)


class Profiled(Case):
    def stats(self, *args):
        return json.loads(self.pipetop("stats", *args, "--format", "json").stdout)

    def listen(self, server, *args):
        """The servers end by themselves, long before the duration."""
        return self.stats(server.url, "--duration", PATIENCE, *args)

    def puffin(self, stream):
        return Server(self, "puffin", lambda connection: connection.sendall(stream))

    def tracy(self, release):
        return Tracy(self, PROTOCOLS[release], recorded_tracy(release))

    def failure(self, *args, status=1):
        return self.pipetop(*args, status=status).stderr


@needs_lz4
class RealTracy(Profiled):
    def test_each_release_reads_as_the_program_timed_itself(self):
        for release, totals in json.loads((DATA / "tracy-totals.json").read_text()).items():
            with self.subTest(release):
                result = self.listen(self.tracy(release))
                self.assertEqual((result["format"], result["ending"]),
                                 (f"Tracy {release}", "complete"))
                self.assertEqual({scope["name"]: scope["count"] for scope in result["scopes"]},
                                 dict.fromkeys(totals, 8))
                for scope in result["scopes"]:
                    self.assertAlmostEqual(scope["totalMs"] / totals[scope["name"]], 1, delta=0.02)
                self.assertEqual(row(result["asyncScopes"], name="audio")["count"], 8)
                slowest = result["frames"]["slowest"]
                self.assertEqual((result["frames"]["count"], slowest["number"]), (8, 5))
                self.assertTrue(row(slowest["scopes"][:1], name="decode", thread="worker"))

    def test_it_asks_for_names_alone_and_for_each_once(self):
        server = self.tracy("0.14")
        self.listen(server, "--trace", "t.json")
        self.assertTrue(server.done.wait(PATIENCE))
        queries = list(struct.iter_unpack("<BQI", server.heard))
        self.assertEqual({kind for kind, _, _ in queries}, {1, 2, 3, 4, 5, 7})
        self.assertEqual(len(set(queries)), len(queries))

    def test_the_saved_trace_has_fibers_texts_plots_messages_and_frames(self):
        for release in "0.9.1", "0.14":
            path = self.dir / f"{release}.json"
            live = self.listen(self.tracy(release), "--trace", path)
            chrome_trace.check(path)
            events = json.loads(path.read_text())
            fiber = row(events, name="thread_name", args={"name": "loader"})
            self.assertEqual(row(events, name="resume")["tid"], fiber["tid"])
            self.assertTrue(row(events, name="update", args={"text": "level; 3"}))
            self.assertTrue(row(events, ph="C", name="queue", args={"queue": 1.5}))
            for message in "tick", "loaded 1.", f"loaded {'2':280}.":
                self.assertTrue(row(events, ph="i", name=message), message)
            again = self.stats(path)
            self.assertEqual((again["scopes"], again["frames"]), (live["scopes"], live["frames"]))

    def test_what_stands_in_the_way_is_named(self):
        used = self.tracy("0.13")
        self.listen(used)
        for server, reason in [
                (Tracy(self, 57, b""), r"none of those that work: Tracy 0\.14, .* and 0\.9\.1"),
                (used, "has had its one connection.*TRACY_ON_DEMAND"),
                (Tracy(self, 76, b"HTTP/1.1 400 Bad Request"), "no Tracy client"),
                (Tracy(self, 76, recorded_tracy("0.13")[:1171] + b"\xff" * 9), "damaged")]:
            self.assertRegex(self.failure("stats", server.url), f"{server.url}: .*{reason}")

    def test_a_crash_is_no_ordinary_end(self):
        items = struct.pack("<BqQB", 66, 0, 0, 60)  # a report without a text, and the goodbye
        block = bytes([0xf0, len(items) - 15]) + items
        stream = recorded_tracy("0.13")[:1171] + struct.pack("<I", len(block)) + block
        self.assertIn("the program has crashed",
                      self.pipetop("stats", Tracy(self, 76, stream).url).stderr)

    def test_compare_takes_saved_figures_and_a_live_program(self):
        self.pipetop("stats", self.tracy("0.13").url, "-o", "before.json")
        result = json.loads(self.pipetop("compare", "before.json", self.tracy("0.14").url,
                                         "--duration", PATIENCE, "--format", "json").stdout)
        self.assertEqual(result["newScopes"], ["resume"])
        self.assertTrue(row(result["scopes"], name="decode", countBefore=8, countAfter=8))
        self.assertIn("need --by name",
                      self.failure("compare", "before.json", "before.json", "--by", "path"))


class Puffin(Profiled):
    @needs_lz4
    def test_real_frames_give_the_same_figures_as_from_a_file(self):
        stream = gzip.decompress((DATA / "rerun-0.31.bin.gz").read_bytes())
        (self.dir / "t").write_bytes(b"PUF0" + b"".join(split_puffin_packets(stream)))
        live, saved = (self.listen(self.puffin(stream), "--by", "path"),
                       self.stats("t", "--by", "path"))
        self.assertGreater(len(live["scopes"]), 50)
        self.assertEqual(live["frames"]["count"], 4)
        for key in "events", "threads", "durationMs", "scopes", "frames":
            self.assertEqual(live[key], saved[key], key)

    def test_waiting_is_not_the_cause(self):
        result = self.listen(self.puffin(puffin_packets(game(20, slow=[7]))))
        slowest = result["frames"]["slowest"]
        self.assertEqual([(scope["name"], scope["role"]) for scope in slowest["scopes"]],
                         [("decode", "work"), ("[WAIT] join", "wait")])
        self.assertRegex(slowest["text"], "^Frame 7 took 40 ms.* decode on pool took 30 ms more.*"
                                          "the work is on another thread")

    def test_frames_that_never_came_are_counted(self):
        frames = list(game(10))
        result = self.listen(self.puffin(puffin_packets(frames[:3] + frames[7:])))
        self.assertEqual((result["irregular"]["missingFrames"], result["ending"]),
                         (4, "disconnected"))

    def test_background_work_does_not_lengthen_a_frame(self):
        ids = {}
        frames = [*game(9, ids=ids), puffin_frame(9, {"main": [("frame", 450, 460)],
                                                      "pool": [("save", 20, 455)]}, ids)]
        self.assertEqual(self.listen(self.puffin(puffin_packets(frames)))["frames"]["maxMs"], 10)

    def test_the_duration_ends_a_connection_that_stays_open(self):
        heard = queue.Queue()

        def serve(connection):
            connection.sendall(puffin_packets(game(5)))
            heard.put(drain(connection))
        server = Server(self, "puffin", serve)
        result = self.stats(server.url, "--duration", 0.3)
        self.assertEqual((result["events"], result["ending"]), (20, "complete"))
        tables = self.frames("view", server.url, "--duration", 1, "-d", 0.2)
        self.assertEqual(tables[-1]["scopes"], result["scopes"])
        self.assertEqual(heard.get(timeout=PATIENCE), b"")

    def test_a_flood_that_is_not_kept_up_with_is_said_and_bounded(self):
        calls = [("tick", i, i + 0.5) for i in range(5000)]
        stream = puffin_packets([puffin_frame(0, {"main": calls}, {})]) * 50

        def serve(connection):
            while True:
                connection.sendall(stream)
        batch = self.batch("view", Server(self, "puffin", serve).url, "-d", 0.5)
        table = batch.until(lambda table: table["ending"] == "behind" and "forgottenSpans" in table)
        self.assertLess(table["events"] - table["forgottenSpans"], 610_000)

    def test_batch_starts_afresh_with_the_next_connection(self):
        streams = iter([game(3), game(5)])

        def serve(connection):
            connection.sendall(puffin_packets(next(streams, [])))
        batch = self.batch("view", Server(self, "puffin", serve).url, "-d", 0.1)
        batch.until(lambda table: (table["events"], table["ending"]) == (12, "disconnected"))
        batch.until(lambda table: table["events"] == 20)

    def test_what_stands_in_the_way_is_named(self):
        huge = b"PFD4" + struct.pack("<IIB", 0, (256 << 20) + 1, 0)
        for stream, reason in [(b"\1\0PFD3", "version 1 of puffin's protocol"),
                               (b"SSH-2.0-OpenSSH", "no puffin server"),
                               (b"\2\0PFD3", "PFD3.*newer puffin"),
                               (b"\2\0" + huge, "over the limit of 256 MiB")]:
            self.assertRegex(self.failure("stats", self.puffin(stream).url), reason)

    def test_a_closed_port_and_bad_usage(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            url = f"puffin://127.0.0.1:{unheard.getsockname()[1]}"
            self.assertIn(f"cannot connect to {url}: Connection refused",
                          self.failure("view", url, "--duration", 1))
        for args, words in [(["stats", "tracy://"], "no valid host"),
                            (["view", "puffin://127.0.0.1:0"], "port"),
                            (["stats", "tracy://127.0.0.1/a"], "only HOST or HOST:PORT"),
                            (["view", url, "t.json"], "on its own"),
                            (["stats", "t.json", "--duration", 1], "only to puffin://")]:
            self.assertIn(words, self.failure(*args, status=2))


class Screen(Profiled):
    def test_freeze_explain_save_and_reconnect(self):
        streams, ids = queue.Queue(), {}

        def serve(connection):
            for frames in iter(streams.get, None):
                connection.sendall(puffin_packets(frames))
        terminal = Terminal(self, "view", Server(self, "puffin", serve).url, "-d", 0.1)
        terminal.wait("connecting", "no frame has come")
        streams.put(game(30, slow=[7, 20], ids=ids))
        terminal.wait("usual 10 ms, slowest 40 ms, 2 of 30 slow", "Latency, ms")
        terminal.press("M")
        terminal.wait("frozen", "▲ frame 7, 40 ms", "Frame 7, ms", "42 ms in view", "[WAIT] join")
        streams.put(game(10, first=30, ids=ids))
        terminal.press("}", "]")
        self.assertIn("2 of 30 slow", terminal.wait("frame 21, 10 ms"))
        terminal.press("[", "w")
        terminal.wait("Frame 20 took 40 ms", "decode on pool: 34 ms in 1 call; usually 4 ms in 1")
        terminal.press("Escape")
        terminal.wait("frozen")
        terminal.press("Z")
        terminal.wait("2 of 40 slow")
        terminal.press("r")
        terminal.wait("saved ")
        saved = self.stats(wait_for(lambda: next(self.dir.glob("*.trace.json.gz"), None)))
        self.assertEqual((saved["frames"]["count"], len(saved["scopes"])), (40, 4))
        streams.put(None)
        terminal.wait("disconnected", "2 of 40 slow")
        streams.put(game(3))
        terminal.wait("0 of 3 slow")
        for size in (1, 1), (9, 14), (30, 13), (80, 24):
            terminal.resize(*size)
            terminal.press("M", "]", "p", "Tab", "Z")
        terminal.quit()

    @needs_lz4
    def test_plots_and_messages_outlive_the_program(self):
        terminal = Terminal(self, "view", self.tracy("0.12").url)
        terminal.wait("disconnected", "Tracy 0.12", "loader")
        terminal.press("l")
        terminal.match(r"queue +8 +4 +0\.5\d* +4")
        terminal.wait("Main thread  loaded 8.")
        terminal.quit()


class Rows(Profiled):
    HEADER = "name,src_file,src_line,ns_since_start,exec_time_ns"

    def read(self, text):
        (self.dir / "t.csv").write_bytes(text.encode())
        return self.stats("t.csv")

    @needs_lz4
    def test_tracys_own_rows_give_the_figures_of_the_stream(self):
        scopes = self.stats(DATA / "tracy-rows.csv")["scopes"]
        self.assertEqual([scope for scope in scopes if scope["name"] != "audio"],
                         self.listen(self.tracy("0.14"))["scopes"])

    def test_separators_in_names_and_texts_and_other_ways_to_save(self):
        text = (f"{self.HEADER},thread,value\nmap<a,b>::at,m.h,7,100,5000,1,one,2\nmore text\n"
                "inner,m.h,9,200,1000,1,\nload,,,300,,,0.5\n")
        quoted = text.replace("map<a,b>::at", '"map<a,b>::at"').replace("name", '"name"')
        unended = text[:text.index(",\nload")]
        for variant in text, "\ufeff" + text.replace("\n", "\r\n"), quoted, unended:
            result = self.read(variant)
            self.assertEqual([(scope["name"], scope["selfMs"]) for scope in result["scopes"]],
                             [("map<a,b>::at", 0.004), ("inner", 0.001)])
            self.assertEqual((result["ending"], result["irregular"]["badRows"]), ("complete", 0))
        self.assertEqual(self.read(text.replace(",", ";"))["events"], 2)

    def test_without_threads_there_is_no_self_time(self):
        result = self.read(f"{self.HEADER}\na,f,1,0,5000\nb,f,2,10,1000\nnonsense\n")
        self.assertEqual((result["scopes"], result["irregular"]["badRows"]), ([], 1))
        self.assertTrue(row(result["asyncScopes"], name="a", totalMs=0.005, selfMs=None))

    def test_grouped_digits_are_no_row(self):
        result = self.read(f'{self.HEADER},thread\na,f,1,"1,072,440","4,911,444",1\n')
        self.assertEqual((result["events"], result["irregular"]["badRows"]), (0, 1))

    def test_totals_and_endless_rows_are_refused(self):
        for text, reason in [("name,src_file,src_line,total_ns,total_perc\n", "csvexport -u"),
                             (f"{self.HEADER}\n" + "a" * (3 << 20), "limit of 1 MiB")]:
            (self.dir / "t.csv").write_text(text)
            self.assertIn(reason, self.failure("stats", "t.csv"))


class OddTraces(Profiled):
    def odd(self, name):
        return self.stats(FIXTURES / "odd-traces" / name, "--by", "path")

    def test_puffin_threads_of_one_name_stay_apart(self):
        same, different = self.odd("same_name.puffin"), self.odd("two_names.puffin")
        self.assertEqual((same["threads"], same["scopes"]), (2, different["scopes"]))
        self.assertTrue(row(same["scopes"], name="decode", selfMs=10))

    def test_a_thread_on_another_clock_is_moved_beside_the_rest(self):
        result = self.odd("two-clocks.puffin")
        self.assertEqual((result["durationMs"], result["irregular"]["threadsOnOwnClock"],
                          result["frames"]["maxMs"]), (148, 1, 4))
        terminal = Terminal(self, "view", FIXTURES / "odd-traces" / "two-clocks.puffin")
        terminal.wait("1 thread ran on another clock", "148 ms in view", "GPU")
        terminal.quit()

    def test_a_long_pause_is_no_other_clock(self):
        for gap, moved in (3600e6, 0), (1.7e15, 1):
            (self.dir / "t").write_text(json.dumps(
                [{"ph": "X", "name": "a", "tid": i, "ts": i * gap, "dur": 9} for i in (0, 1)]))
            self.assertEqual(self.stats("t")["irregular"]["threadsOnOwnClock"], moved)

    def test_old_async_events_and_uncommon_packing(self):
        plain = self.odd("legacy_async.json")
        self.assertTrue(row(plain["asyncScopes"], name="load", totalMs=50))
        has_zstd = "#define HAVE_ZSTD 1" in (BUILD / "config.h").read_text()
        for name in ["padded.json.gz"] + ["pzstd.json.zst", "long28.json.zst"] * has_zstd:
            self.assertEqual({**self.odd(name), "file": ""}, {**plain, "file": ""})
        if has_zstd:
            (self.dir / "t").write_bytes(b"\x28\xb5\x2f\xfd\x00\xf8" + bytes(8))
            self.assertIn("window size", self.failure("stats", "t"))


if __name__ == "__main__":
    main()
