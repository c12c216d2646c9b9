// A 50 Hz loop beside a large live heap. Faulty: housekeeping calls System.gc().
import java.util.concurrent.*;

class Matching {
    record Order(Order next) {}
    static final Order[] book = new Order[1000];
    static volatile byte[] scratch;
    static long last;

    static void every(String name, long ms, Runnable work) {
        Executors.newSingleThreadScheduledExecutor(r -> new Thread(r, name))
            .scheduleWithFixedDelay(work, ms, ms, TimeUnit.MILLISECONDS);
    }

    public static void main(String[] args) {
        boolean faulty = args[0].equals("faulty");
        for (int i = 0; i < 3000000; i++) book[i / 3000] = new Order(book[i / 3000]);
        System.gc();
        last = System.nanoTime();
        every("housekeeping", 1100, () -> { if (faulty) System.gc(); });
        every("matcher", 20, () -> {
            long now = System.nanoTime();
            scratch = new byte[2048];
            System.out.println("match " + ((now - last) / 1000000 - 20));
            last = now;
        });
    }
}
