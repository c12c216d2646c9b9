// A checkweigher reads, parses and sorts 25 weights a second.
// Fault: the scale sends "OVERLOAD", the parser dies of the exception, and the line stops.
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

class Weigher {
    record Line(long taken, String text) {}

    record Weight(long taken, double grams) {}

    interface Step {
        void run(long item) throws InterruptedException;
    }

    static void stage(String name, Step step) {
        new Thread(() -> {
            try {
                for (long item = 0;; item++) step.run(item);
            } catch (InterruptedException stop) {
                Thread.currentThread().interrupt();
            }
        }, name).start();
    }

    public static void main(String[] args) {
        boolean faulty = args[0].equals("faulty");
        BlockingQueue<Line> lines = new ArrayBlockingQueue<>(16);
        BlockingQueue<Weight> weights = new ArrayBlockingQueue<>(16);
        stage("scale-reader", item -> {
            Thread.sleep(40);
            lines.put(new Line(System.nanoTime(), faulty && item == 85 ? "OVERLOAD" : "498.5"));
        });
        stage("weight-parser", item -> {
            Line line = lines.take();
            weights.put(new Weight(line.taken(), Double.parseDouble(line.text())));
        });
        stage("reject-gate", item -> {
            Weight weight = weights.take();
            Thread.sleep(weight.grams() < 495 ? 20 : 5);
            System.out.println(item + " " + (System.nanoTime() - weight.taken()) / 1000000);
        });
    }
}
