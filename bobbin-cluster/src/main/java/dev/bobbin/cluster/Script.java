package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/** The steps that the server runs atomically. Each file's first lines give its arguments. */
enum Script {
  SUBMIT,
  LOOK,
  CANCEL,
  RETRY,
  ASIDE,
  SIZE,
  RENEW,
  EXCHANGE,
  LEAVE,
  EVICTION;

  final String source = read("common") + read(name().toLowerCase(Locale.ROOT));

  private static String read(String name) {
    try (InputStream file = Script.class.getResourceAsStream(name + ".lua")) {
      return new String(requireNonNull(file, name + ".lua is missing").readAllBytes(), UTF_8);
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}
