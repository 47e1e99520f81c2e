package dev.bobbin.internal.mailboxes;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import java.util.Collections;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeyHashTest {
  private static final int BUCKETS = 128;
  private static final int KEYS = KeyHash.STRIPES * BUCKETS;

  static Stream<Named<IntFunction<Object>>> patterns() {
    return Stream.concat(
        IntStream.of(1, 2, 10, 64, 1_000, 4_096, 1 << 14, 1 << 19)
            .mapToObj(step -> named("multiples of " + step, i -> i * step)),
        Stream.<Named<IntFunction<Object>>>of(
            named("names", i -> "user-" + i),
            named("doubles", i -> (double) i),
            named("times in the high bits", i -> (long) i << 22)));
  }

  @ParameterizedTest
  @MethodSource("patterns")
  void keysInAPatternCrowdNoStripeAndNoBucket(IntFunction<Object> pattern) {
    Map<Object, Long> byStripe = countBy(pattern, KeyHash::stripe);
    Map<Object, Long> byBucket = countBy(pattern, KeyHashTest::bucket);

    assertThat(Collections.max(byStripe.values())).isLessThan(2 * BUCKETS);
    assertThat(Collections.max(byBucket.values())).isLessThan(10);
  }

  @Test
  void consecutiveIdsShareNoBucket() {
    assertThat(countBy(i -> i, KeyHashTest::bucket)).hasSize(KEYS);
  }

  private static int bucket(int hash) {
    return KeyHash.stripe(hash) * BUCKETS + (hash & (BUCKETS - 1));
  }

  private static Map<Object, Long> countBy(IntFunction<Object> pattern, IntFunction<Object> place) {
    return IntStream.range(0, KEYS)
        .mapToObj(i -> place.apply(KeyHash.of(pattern.apply(i))))
        .collect(groupingBy(each -> each, counting()));
  }
}
