// Three stages joined by bounded queues, at 40 Hz. Faulty: 3.5 s in, a lookup takes 80 ms, not 4.
import java.util.concurrent.*;

class Etl {
    interface Step { void run() throws InterruptedException; }

    static void stage(String name, Step step) {
        new Thread(() -> {
            try { while (true) step.run(); } catch (InterruptedException e) { return; }
        }, name).start();
    }

    static long now() { return System.nanoTime() / 1000000; }

    public static void main(String[] args) {
        long onset = args[0].equals("faulty") ? now() + 3500 : Long.MAX_VALUE;
        BlockingQueue<Long> raw = new ArrayBlockingQueue<>(8), rich = new ArrayBlockingQueue<>(8);
        long[] due = {now()};
        ((ThreadPoolExecutor) Executors.newFixedThreadPool(3)).prestartAllCoreThreads();
        stage("config-watch", () -> { Thread.sleep(200); new java.io.File("etl.conf").exists(); });
        stage("ingest", () -> {
            Thread.sleep(Math.max(0, (due[0] += 25) - now()));
            raw.put(due[0]);
        });
        stage("enrich", () -> {
            long item = raw.take();
            Thread.sleep(now() > onset ? 80 : 4);
            rich.put(item);
        });
        stage("store", () -> {
            long item = rich.take();
            System.out.println("row " + (now() - item));
        });
    }
}
