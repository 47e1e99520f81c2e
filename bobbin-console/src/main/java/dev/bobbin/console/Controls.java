package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_CONFLICT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.bobbin.ThreadPool;
import java.util.regex.Pattern;

/** Makes the changes that the page offers. Each is one call, which the pool checks beforehand. */
final class Controls {
  /** Digits, plain or in groups of three. "1,5" is not 15. */
  private static final Pattern WHOLE_NUMBER =
      Pattern.compile("[+-]?(\\d+|\\d{1,3}([,_\\h]\\d{3})+)");

  private Controls() {}

  static void apply(ThreadPool pool, String control, JsonNode form) {
    try {
      switch (control) {
        case "size" ->
            pool.resize(
                number("minimum", form.path("min").asText()),
                limit("maximum", form.path("max").asText()));
        case "capacity" -> pool.setQueueCapacity(limit("capacity", form.path("capacity").asText()));
        case "pause" -> pool.pause();
        case "resume" -> pool.resume();
        default -> throw Refusal.notFound();
      }
    } catch (IllegalArgumentException badValue) {
      throw new Refusal(HTTP_BAD_REQUEST, badValue);
    } catch (UnsupportedOperationException | IllegalStateException notThisPool) {
      throw new Refusal(HTTP_CONFLICT, notThisPool);
    }
  }

  private static int limit(String field, String typed) {
    return typed.strip().equalsIgnoreCase("unlimited") ? Integer.MAX_VALUE : number(field, typed);
  }

  private static int number(String field, String typed) {
    String text = typed.strip();
    if (!WHOLE_NUMBER.matcher(text).matches()) {
      throw new IllegalArgumentException(field + ": \"" + text + "\" is not a whole number");
    }
    try {
      return Integer.parseInt(text.replaceAll("[^-\\d]", ""));
    } catch (NumberFormatException overflow) {
      throw new IllegalArgumentException(field + ": " + text + " is out of range", overflow);
    }
  }
}
