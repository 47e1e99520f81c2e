package dev.bobbin.stress.soak;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a duration as people type it, by rewriting it for {@link Duration#parse}. */
final class TypedDuration implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String typed) {
    // Spaces go only beside a letter, or "1 5m" would be a quarter of an hour.
    String text = typed.strip().toUpperCase(Locale.ROOT).replaceAll("\\s*([A-Z])\\s*", "$1");
    Duration duration;
    try {
      duration = Duration.parse(text.startsWith("P") ? text : "PT" + text);
    } catch (DateTimeParseException unreadable) {
      throw new TypeConversionException(
          "'" + typed + "' is not a duration such as 30s, 5m, 2h, 1h30m or PT30S");
    }
    if (duration.compareTo(Duration.ZERO) <= 0) {
      throw new TypeConversionException("'" + typed + "' is not a positive duration");
    }
    return duration;
  }
}
