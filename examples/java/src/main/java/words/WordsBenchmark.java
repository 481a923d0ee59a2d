package words;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

@State(Scope.Thread)
public class WordsBenchmark {
    private String text = "weigh the jar before the jam ".repeat(200);

    @Benchmark
    public int count() {
        return Words.count(text);
    }

    @Benchmark
    public int checksum() {
        return Words.checksum(text);
    }
}
