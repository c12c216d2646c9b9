// Spreads 100 orders a second over four workers by customer.
// Faulty: one customer sends most of the orders, which is more than its worker can take.
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.*;

public class Shards {
    public static void main(String[] args) {
        boolean faulty = args[0].equals("faulty");
        var shards = new ArrayList<ExecutorService>();
        for (int i = 0; i < 4; i++) {
            String name = "shard-" + i;
            shards.add(Executors.newSingleThreadExecutor(task -> new Thread(task, name)));
        }
        var random = new Random(7);
        var intake = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "intake"));
        int[] count = {0};
        intake.scheduleAtFixedRate(() -> {
            int order = count[0]++;
            int customer = faulty && random.nextInt(10) < 7 ? 42 : random.nextInt(1000);
            long placed = System.nanoTime();
            shards.get(customer % 4).submit(() -> {
                Thread.sleep(17); // the database
                System.out.println(order + " " + (System.nanoTime() - placed) / 1000000);
                return null;
            });
        }, 0, 10, TimeUnit.MILLISECONDS);
    }
}
