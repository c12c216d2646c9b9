// Two threads move money under two locks. Faulty: 3.5 s in, one takes them in the other order.
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

class Ledger {
    static final Lock accounts = new ReentrantLock(), journal = new ReentrantLock();

    static void transfer(Lock first, Lock second, long ms) {
        long start = System.nanoTime();
        first.lock();
        LockSupport.parkNanos(ms * 1000000);
        second.lock();
        System.out.println("transfer " + (System.nanoTime() - start) / 1000000);
        second.unlock();
        first.unlock();
    }

    static void every(String name, long ms, Runnable work) {
        Executors.newSingleThreadScheduledExecutor(r -> new Thread(r, name))
            .scheduleAtFixedRate(work, ms, ms, TimeUnit.MILLISECONDS);
    }

    public static void main(String[] args) {
        long onset = args[0].equals("faulty") ? System.currentTimeMillis() + 3500 : Long.MAX_VALUE;
        every("metrics", 250, () -> Runtime.getRuntime().freeMemory());
        every("payments", 25, () -> transfer(accounts, journal, 1));
        every("refunds", 40, () -> {
            if (System.currentTimeMillis() > onset) transfer(journal, accounts, 60);
            else transfer(accounts, journal, 1);
        });
    }
}
