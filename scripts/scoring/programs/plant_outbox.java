// Healthy: an uploader polls its outbox every 20 ms, and backs off to 640 ms while it is empty.
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

class Outbox {
    static final Queue<Long> results = new ConcurrentLinkedQueue<>();

    static void upload() {
        for (long item = 0, pause = 20;; LockSupport.parkNanos(pause * 1000000)) {
            pause = results.isEmpty() ? Math.min(pause * 2, 640) : 20;
            for (Long made; (made = results.poll()) != null;)
                System.out.println(item++ + " " + (System.nanoTime() - made) / 1000000);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        new Thread(Outbox::upload, "uploader").start();
        while (true) {
            for (int well = 0; well < 192; well++) {
                results.add(System.nanoTime());
                Thread.sleep(15);
            }
            Thread.sleep(2200); // the next plate is loaded
        }
    }
}
