// A program for bench/blame.py to slow down in many ways.
import java.util.*;

public class Shop {
    static final int[] prices = new int[2000];
    static final List<Integer> codes = new ArrayList<>();
    static long sink;

    static void scan() {
        for (int step = 0; step < 10000; step++) sink = sink * 31 + step;
    }

    static long weigh(int[] parcels) {
        long grams = sink;
        for (int parcel : parcels) grams = grams * 3 + parcel;
        return grams;
    }

    static void ship() {
        sink += weigh(prices);
    }

    static void checkOut() {
        for (int step = 0; step < 10; step++) sink += prices[step];
    }

    static void findStock() {
        Collection<Integer> stock = new HashSet<>(codes);
        for (Integer code : codes) sink += stock.contains(code) ? 1 : 0;
    }

    public static void main(String[] arguments) {
        for (int code = 0; code < 100; code++) codes.add(code);
        for (int round = 0; round < 4000; round++) {
            scan();
            ship();
            checkOut();
            findStock();
        }
    }
}
