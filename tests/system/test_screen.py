"""What the screen shows and what its keys do, on a recording whose content is known."""
import json
import re
import shlex

import scene
from harness import PIPETOP, Case, main
from tmux import Terminal


def in_order(*parts):
    return "(?s)" + ".*".join(parts)


class Screen(Case):
    def view(self, *args, frames=None, **options):
        terminal = Terminal(self, "view", scene.write(self.dir / "log.json", frames), *args,
                            **options)
        terminal.wait("REPLAY")
        terminal.wait_gone("reading")
        return terminal

    def test_the_panes_under_the_header_at_80x24(self):
        t = self.view("--at", 25)
        t.match(r"cpu 46% .* mem 61% .*e2e 80 ms.* 14:02:25$")
        t.wait("! since 14:02:20: modeld waits for core 3 behind loggerd", "modelV2 slow")
        t.match(in_order("1 Services", r"modelV2 +slow +16\.8 +20 .*?▁▃▃▃▃▃▃\n", "carState",
                         "3 Stages", r"/science/beamform +96 .*3/4 █+.·+ ", r"work_time +85 +ms",
                         "2 Processes", "403 +modeld", r"407 +loggerd .* 80\.0",
                         "w why", "s snapshot", "q quit"))
        self.assertNotIn("4 Latency", t.text(), "its one row repeats a service's")
        self.assertNotIn("SOURCE", t.text())
        t.quit()

    def test_sorting_filtering_and_the_tree(self):
        t = self.view(size=(120, 40))
        t.match(in_order("CPU%▼", "403 +modeld", "512 +ui", "407 +loggerd"))
        t.press("1", "M")
        t.match(in_order("RSS▼", "512 +ui", "403 +modeld", "300 +manager"))
        t.press("2", "I")
        t.match(in_order("RSS▲", "1 +init", "407 +loggerd"))
        t.press("P", "<", "<", "<")
        t.match(in_order("2 Processes", "NAME▲", "init", "loggerd", "manager"))
        t.press("P", "t", "H")
        t.match(in_order("init", "└ manager", "├ modeld", "│ └ gpu", "├ ui", "└ loggerd"))
        t.press("t", "H", "/")
        t.type("LOG")
        t.wait("filter: LOG", "loggerd")
        t.wait_gone("manager")
        t.press("Enter", "Escape")
        t.wait("manager")

    def test_sort_and_filter_options_apply_as_the_keys_do(self):
        t = self.view("--sort", "rss", "--filter", "mod")
        t.wait("RSS▼", "filter: mod", "modelV2")
        self.assertNotIn("loggerd", t.text())

    def test_the_selection_does_not_jump_when_the_order_changes(self):
        t = self.view("--at", 19)
        t.press("P", "2", "Down", ".")
        t.match(in_order("407 +loggerd", "403 +modeld", "512 +ui"))
        self.assertIn("512", t.selected())

    def test_details_of_a_process_a_stage_and_the_machine(self):
        t = self.view("--at", 25, size=(100, 36))
        t.press("2", "Enter")
        t.wait("Process modeld", "anonymous 300M  file 100M  shared 12.0M", "RSS MiB 412",
               "latency 3.5 ms  dirty 18.0M  top watched writer modeld", "shared with loggerd 80%")
        t.match(r"403 +modeld +R +50\.0 +41\.0 +0\.0 +█+w+·+ .* 3 +3 +fifo +54")
        t.press("Escape", "3", "Enter")
        t.wait("Stage /science/beamform", "voltage_buf", "work_time 85 ms, over 25 s")
        t.match(r"lost_samples +7 +count +7\.50 +0\.250 +6 +10")
        t.press("Escape", "m")
        t.match(in_order("gpu0 71C", r"92\.0 +█.* 7\.5", "offline"))
        t.press("Escape", "W")
        t.wait("Why", "modeld (pid 403) waits for core 3")
        t.match(r"^  Likely cause {3}\S(.|\n)*^  When {11}\S")

    def test_the_memory_of_a_process_that_was_left_out_as_idle_has_no_holes(self):
        def frame(second):
            rows = [scene.process(7, "idler", 0, 50)] if second % 10 == 0 else []
            return scene.frame(second, processes=rows, omittedProcesses=1, findings=[])
        t = self.view("--at", 20, frames=[frame(second) for second in range(21)], size=(120, 40))
        t.press("2", "Enter")
        t.match(r"RSS MiB 50(?s:.*)│ +█{21} ")

    def test_the_graph_folds_hubs_and_idle_queues_until_all_is_asked_for(self):
        services = [scene.service(f"queue{n}", 20, 20, "card", 0) for n in range(12)]
        services.append({"name": "unused", "status": "idle"})
        t = self.view(frames=[scene.frame(0, services=services, stages=[], buffers=[])])
        t.press("g")
        self.assertNotIn("unused", t.wait("folded: 1 idle queue, the inputs of ui (12)"))
        t.press("a")
        t.wait_gone("folded")
        t.wait(" 13 queues")

    def test_the_log_folds_repeats_and_reads_json_as_a_sentence(self):
        def frame(n):
            text = json.dumps({"event": "commIssue", "not_alive": ["radarState"], "frame": n})
            return scene.frame(n, events=[{"kind": "log", "subject": "selfdrived", "count": 1,
                                           "time": scene.iso(n), "text": text}])
        t = self.view(frames=[frame(n) for n in range(3)], size=(120, 40))
        t.press("l")
        t.match(r"14:02:00 +14:02:02 +3 +log +selfdrived +commIssue; not alive: radarState; fr")
        t.press("a")
        t.match(in_order("14:02:02 +log", "14:02:01 +log", "14:02:00 +log"))

    def test_meters_folding_and_the_filters_that_htop_has(self):
        frame = scene.frame(0, services=[], stages=[], buffers=[], hops=[], latencies=[])
        frame["system"] |= {"memoryTotalMiB": 8192, "memoryAvailableMiB": 6144,
                            "swapTotalMiB": 2048, "swapUsedMiB": 512}
        frame["processes"].append(scene.process(9, "kswapd0", 1, 0, 0, user="root",
                                                kernelThread=True))
        t = self.view(frames=[frame])
        t.match(r"^ 0 ■+·* +92% +3 off +mem 2\.0G/8\.0G +swap 512M/2\.0G")
        t.press("u", "C-u", "root", "Enter")
        self.assertNotIn("manager", t.wait("Processes of root", "kswapd0"))
        t.press("Escape", "K")
        self.assertNotIn("kswapd0", t.wait("not the kernel's", "manager"))
        t.press("t", "*")
        self.assertNotIn("modeld", t.wait("+3 manager"))

    def test_zoom_and_the_latency_breakdown(self):
        t = self.view()
        t.wait("15 readout + 60 frame-model + 5 model-plan")
        t.press("5", "f")
        t.wait_gone("Processes")
        t.match(r"hop\.frame-model +60\.0 .* 75\.0 .* 75 +█{7}")
        t.press("Escape")
        t.wait("Processes")

    def test_moving_in_time_and_saving_that_moment(self):
        t = self.view()
        t.match(r"0:00\.0 of 0:59\.0 █─+!+─+◇─+")
        for keys, time in (("n", "20"), ("]", "30"), (",", "29"), ("}", "59"), ("N", "20")):
            t.press(keys)
            t.wait(f"0:{time}.0 of", f"14:02:{time}\n")
        for typed, time in (("41", "41"), ("14:02:07", "07")):
            t.press("@", typed, "Enter")
            t.wait(f"0:{time}.0 of", f"14:02:{time}\n")
        t.press("@", "0:24", "Enter", "s")
        name = t.match(r"saved (\S+\.json)").group(1)
        self.assertEqual(json.loads((self.dir / name).read_text())["frame"]["time"], scene.iso(24))
        t.press("Space")
        t.wait("PLAYING")
        t.wait_gone("14:02:24\n")
        self.assertIn(f"saved {name}", t.quit())

    def test_a_failed_save_says_why(self):
        t = self.view("--dir", self.dir / "log.json" / "below")
        t.press("s")
        t.match(r"cannot(?s:.*)Not\s+a\s+directory")

    def test_the_log_leads_to_the_subject_at_that_time(self):
        t = self.view()
        t.press("l")
        t.match(in_order("14:02:45 .* i2c timed out", "14:02:20 +14:02:29 +cpu-contention"))
        t.press("End", "Enter")
        t.wait("Service modelV2", "0:20.0 of", "STATE slow")

    def test_a_cell_that_breaks_a_budget_is_marked(self):
        broken = {"kind": "budget", "subject": "modelV2.published.rateHz", "since": scene.iso(0),
                  "text": "too slow"}
        t = self.view(frames=[scene.frame(0, findings=[broken])], size=(80, 40))
        t.match(r"modelV2 +ok +20\.0!")

    def test_control_characters_in_names_stay_text(self):
        evil = "a\x1b[2J\r\x07\x9bz"
        frame = scene.frame(0, host=evil, processes=[scene.process(7, evil, 1, 1)])
        t = self.view(frames=[frame], size=(120, 30))
        t.match(r"7 +a\?\[2J\?\?\?z +comma")

    def test_wide_characters_survive_moving_by_one_cell(self):
        names = ["日本語", "a日本語", "日b本語", "plain"]
        t = self.view(frames=[scene.frame(n, processes=[scene.process(7, name, 1, 1)])
                              for n, name in enumerate(names)], size=(120, 30))
        for name in names:
            t.match(rf"7 +{name} +comma .* /usr/bin/{name} *$")
            t.press(".")

    def test_any_size_and_help_is_laid_out_again(self):
        t = self.view()
        t.press("?")
        t.wait("Help", "A stage is", "P M")
        for size in ((1, 1), (200, 60)):
            t.resize(*size)
        t.wait("sort by CPU", "the rate it should have")
        t.press("Escape")
        t.resize(20, 5)
        t.wait("carState", "q quit")
        t.press("n")
        t.wait("! modeld waits")
        t.quit()

    def test_the_c_locale_and_an_unknown_terminal_get_ascii(self):
        t = self.view(env={"LC_ALL": "C", "TERM": "no-such-terminal"})
        t.press("2", "Down")
        self.assertTrue(t.wait("CPU%v", "- 1 Services ---", "3/4 ###").isascii())
        t.press("Enter")
        t.wait("Process ui")

    def test_colour_keeps_the_background_and_no_color_is_honoured(self):
        def codes(terminal):
            terminal.wait("modelV2 slow")
            return {int(code) for run in re.findall(r"\x1b\[([0-9;]+)m", terminal.text(styled=True))
                    for code in run.split(";")} - {39, 49}
        coloured = codes(self.view("--at", 25))
        self.assertIn(31, coloured)
        self.assertLess(max(coloured), 37)
        self.assertLessEqual(codes(self.view("--at", 25, env={"NO_COLOR": "1"})), {0, 1, 7})

    def test_keys_come_from_the_terminal_when_the_data_is_piped_in(self):
        scene.write(self.dir / "log.json")
        t = Terminal(self, command=f"cat log.json | {shlex.quote(PIPETOP)} view -")
        t.wait("ENDED", "14:02:59")
        t.press("M")
        t.wait("RSS▼")
        t.quit()

    def test_every_view_can_be_opened_before_the_first_frame(self):
        t = Terminal(self, command=f"sleep 600 | {shlex.quote(PIPETOP)} view -")
        t.wait("Waiting for the first frame")
        for key in "Enter", "g", "l", "m", "S", "B", "w":
            t.press(key, "Down", "End", "Enter", ">", "i", "w", "n", "]", ".", "z", "}", "Escape")
        t.press("s")
        t.wait("cannot save a capture: there is no frame yet")

    def test_the_graph_and_the_browser_open_over_the_panes(self):
        t = self.view(size=(120, 40))
        t.press("g")
        t.wait("voltage_buf")
        t.press("Escape", "b")
        t.wait_gone("REPLAY")
        t.wait("log.json")
        t.press("Enter")
        t.wait("REPLAY", "Esc back")
        t.quit()

    def test_what_is_no_log_ends_the_screen_with_the_reason(self):
        t = Terminal(self, command=f"yes | {shlex.quote(PIPETOP)} view -")
        self.assertEqual(t.status(), 1)
        t.wait("pipetop: cannot read standard input")

    def test_many_nodes_and_trackers_stay_usable(self):
        sources = [{"name": f"node{n}", "type": "prometheus", "roundTripMs": n,
                    "status": "error" if n == 200 else "available"} for n in range(256)]
        stages = [{"name": "job", "source": f"node{n}",
                   "trackers": [{"name": f"m{n}_{k}", "current": k} for k in range(40)]}
                  for n in range(256)]
        t = self.view(frames=[scene.frame(0, sources=sources, stages=stages)])
        t.wait("255 of 256 ok", "SOURCE")
        t.press("3", "/", "m77_39", "Enter")
        t.match(r"job +node77 +m77_39 +39")
        t.press("S")
        t.match(in_order("of 256", "node200 +prometheus +error", "node0"))


if __name__ == "__main__":
    main()
