package dev.bobbin.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.internal.support.Reporter;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineTableTest {
  private static final int KEYS = 600;

  @ParameterizedTest
  @ValueSource(ints = {1, 7, KEYS})
  void agreesWithAMapAsItGrowsAndShrinks(int hashes) {
    LineTable table = new LineTable(new Keys(new Reporter("test")));
    Map<Integer, Line> expected = new HashMap<>();
    Random random = new Random(hashes);

    for (double shareOfAdds : new double[] {0.9, 0.01, 0.5, 0}) {
      for (int step = 0; step < 8 * KEYS; step++) {
        int key = random.nextInt(KEYS);
        assertThat(table.find(key, key % hashes)).isSameAs(expected.get(key));
        if (random.nextDouble() < shareOfAdds) {
          Line line = table.findOrAdd(key, key % hashes);
          assertThat(expected.computeIfAbsent(key, added -> line)).isSameAs(line);
        } else if (expected.containsKey(key)) {
          table.forgetIfIdle(expected.remove(key));
        }
      }
    }
  }
}
