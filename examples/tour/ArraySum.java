/** Step 7: a loop over an array, widened and then vectorized. */
public class ArraySum {
    @NoInline static int sum(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) sum += values[i];
        return sum;
    }

    public static void main(String[] args) {
        int[] values = new int[1000];
        java.util.Arrays.fill(values, 3);
        Timer.measure("element", count -> sum(values));
    }
}
