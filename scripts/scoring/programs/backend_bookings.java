// Three handlers serve 50 bookings a second with a pool of five connections.
// Faulty: a refused booking does not return its connection, so the pool is empty after 4 s.
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public class Bookings {
    public static void main(String[] args) {
        boolean faulty = args[0].equals("faulty");
        var connections = new Semaphore(5);
        var threads = new AtomicInteger();
        var count = new AtomicInteger();
        var handlers = Executors.newFixedThreadPool(
            3, task -> new Thread(task, "handler-" + threads.incrementAndGet()));
        var front = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "front"));
        front.scheduleAtFixedRate(() -> {
            int booking = count.incrementAndGet();
            long asked = System.nanoTime();
            handlers.submit(() -> {
                connections.acquire();
                Thread.sleep(8); // the query
                boolean refused = booking % 40 == 0;
                if (!(refused && faulty))
                    connections.release();
                System.out.println(booking + " " + (System.nanoTime() - asked) / 1000000);
                return null;
            });
        }, 0, 20, TimeUnit.MILLISECONDS);
    }
}
