public class Hot {
    static long hotLoop(long steps) {
        long state = 1;
        for (long step = 0; step < steps; step++) state = (state * 31 + step) % 1000003;
        return state;
    }

    public static void main(String[] arguments) {
        System.out.println(hotLoop(Long.parseLong(arguments[0])));
    }
}
