package dev.bobbin.internal.mailboxes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MailboxTableTest {
  private static final int KEYS = 600;

  @ParameterizedTest
  @ValueSource(ints = {1, 7, KEYS})
  void agreesWithAMapAsItGrowsAndShrinks(int hashes) {
    MailboxTable table = new MailboxTable();
    Map<Object, Mailbox> expected = new HashMap<>();
    Random random = new Random(hashes);

    for (double shareOfAdds : new double[] {0.9, 0.01, 0.5, 0}) {
      for (int step = 0; step < 8 * KEYS; step++) {
        int number = random.nextInt(KEYS);
        Object key = keyOfAnyKind(number);
        assertThat(table.find(key, number % hashes)).isSameAs(expected.get(key));
        if (random.nextDouble() < shareOfAdds) {
          Mailbox line = table.findOrAdd(key, number % hashes);
          assertThat(expected.computeIfAbsent(key, added -> line)).isSameAs(line);
        } else if (expected.containsKey(key)) {
          table.forgetIfIdle(expected.remove(key));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void sortableKeysWithOneHashCodeFormNoLongChain(int kind) {
    MailboxTable table = new MailboxTable();
    for (int i = 0; i < KEYS; i++) {
      Mailbox line = table.findOrAdd(keyOfAnyKind(4 * i + kind), 0);

      assertThat(Stream.iterate(line, Objects::nonNull, each -> each.nextInBucket))
          .hasSizeLessThanOrEqualTo(8);
    }
  }

  private static Object keyOfAnyKind(int number) {
    return switch (number % 4) {
      case 0 -> "key " + number;
      case 1 -> Long.valueOf(number);
      case 2 -> new UUID(0, number);
      default -> List.of(number);
    };
  }
}
