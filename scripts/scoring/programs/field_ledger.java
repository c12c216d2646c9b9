import java.util.concurrent.locks.LockSupport;

/** Books 50 entries a second. Faulty: the checkpoint keeps the monitor while it uploads. */
class Main {
    static final Object book = new Object();
    static long entries, saved;

    static void sleepUntil(long due) {
        while (System.nanoTime() < due) LockSupport.parkNanos(due - System.nanoTime());
    }

    public static void main(String[] arguments) {
        boolean faulty = arguments[0].equals("faulty");
        new Thread(() -> {
            for (long due = System.nanoTime();; due += 20_000_000) {
                sleepUntil(due);
                synchronized (book) { entries++; }
                System.out.println((System.nanoTime() - due) / 1_000_000);
                while (due + 20_000_000 < System.nanoTime()) due += 20_000_000;
            }
        }, "ingest").start();
        new Thread(() -> {
            while (true) {
                sleepUntil(System.nanoTime() + 700_000_000);
                long uploaded = System.nanoTime() + 180_000_000;
                synchronized (book) {
                    saved = entries;
                    if (faulty) sleepUntil(uploaded);
                }
                sleepUntil(uploaded);
            }
        }, "checkpoint").start();
    }
}
