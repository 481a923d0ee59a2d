// Threads, garbage, compiled code and null checks that the JVM makes by faulting.
public class Workers {
    static int length(String text) {
        try {
            return text.length();
        } catch (NullPointerException missing) {
            return -1;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        long[] sums = new long[2];
        Thread[] threads = new Thread[sums.length];
        for (int t = 0; t < threads.length; t++) {
            int slot = t;
            threads[t] = new Thread(() -> {
                for (int i = 1; i <= 150000; i++)
                    sums[slot] += length(i % 50000 == 0 ? null : Integer.toString(i * (slot + 1)));
            });
            threads[t].start();
        }
        for (Thread thread : threads)
            thread.join();
        System.out.println(java.util.Arrays.toString(sums));
    }
}
