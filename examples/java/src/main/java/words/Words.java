package words;

public final class Words {
    private static boolean isSeparator(char character) {
        return character == ' ';
    }

    public static int count(String text) {
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            if (!isSeparator(text.charAt(i)) && (i == 0 || isSeparator(text.charAt(i - 1)))) {
                count++;
            }
        }
        return count;
    }

    public static int checksum(String text) {
        int sum = 0;
        for (int i = 0; i < text.length(); i++) {
            sum = sum * 31 + text.charAt(i);
        }
        return sum;
    }
}
