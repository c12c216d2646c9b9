// Quotes are served at 50 Hz from a cache. Faulty: its 300 ms reload holds the monitor.
import java.util.concurrent.*;

class Quotes {
    static final Object cache = new Object();

    static void pause(long ms) {
        try { Thread.sleep(ms); } catch (InterruptedException e) { throw new RuntimeException(e); }
    }

    static void every(String name, long ms, Runnable work) {
        Executors.newSingleThreadScheduledExecutor(r -> new Thread(r, name))
            .scheduleWithFixedDelay(work, 0, ms, TimeUnit.MILLISECONDS);
    }

    public static void main(String[] args) {
        boolean faulty = args[0].equals("faulty");
        ((ThreadPoolExecutor) Executors.newFixedThreadPool(4)).prestartAllCoreThreads();
        every("heartbeat", 500, () -> Runtime.getRuntime().freeMemory());
        every("cache-reload", 700, () -> {
            if (!faulty) pause(300);
            synchronized (cache) { if (faulty) pause(300); }
        });
        every("quote-server", 20, () -> {
            long start = System.nanoTime();
            synchronized (cache) {
                System.out.println("quote " + (System.nanoTime() - start) / 1000000);
            }
        });
    }
}
