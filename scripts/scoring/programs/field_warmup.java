import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A 20 Hz median filter that gets cheaper as the JIT compiles it. */
class Main {
    static long due = System.nanoTime();
    static double median;

    public static void main(String[] arguments) {
        Random noise = new Random(5);
        Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "filter"))
            .scheduleAtFixedRate(() -> {
                median = Arrays.stream(noise.doubles(1500).toArray()).boxed().sorted()
                    .skip(750).findFirst().get();
                System.out.println((System.nanoTime() - due) / 1_000_000);
                due += 50_000_000;
            }, 0, 50, TimeUnit.MILLISECONDS);
    }
}
