import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves 25 tiles a second from a pool that grows for large tiles and shrinks for small ones. */
class Main {
    public static void main(String[] arguments) throws InterruptedException {
        var pool = new ThreadPoolExecutor(1, 32, 300, TimeUnit.MILLISECONDS, new SynchronousQueue<>());
        long start = System.nanoTime();
        for (long tile = 0;; tile++) {
            long due = start + tile * 40_000_000;
            long fetchMs = tile / 50 % 2 == 0 ? 15 : 130;
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            pool.submit(() -> {
                System.out.println((System.nanoTime() - due) / 1_000_000);
                Thread.sleep(fetchMs);
                return null;
            });
        }
    }
}
