package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Decides who may ask. The token is the first part of every path, so the page's relative links
 * carry it, and no cookie shows it to other servers on this machine.
 */
final class Guard {
  private static final int TOKEN_BYTES = 16;

  /** Any other name may be a stranger's, pointed at this machine. A tunnel may change the port. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

  private final String token;

  Guard() {
    byte[] random = new byte[TOKEN_BYTES];
    new SecureRandom().nextBytes(random);
    token = HexFormat.of().formatHex(random);
  }

  String root() {
    return "/" + token + "/";
  }

  /** Returns the path after the token, which is empty or starts with a slash, or refuses. */
  String admit(Headers headers, String path) {
    List<String> hosts = headers.getOrDefault("Host", List.of());
    if (hosts.size() != 1 || !LOOPBACK.matcher(hosts.getFirst()).matches()) {
      throw new Refusal(HTTP_FORBIDDEN, "The Host must be 127.0.0.1, localhost or [::1].");
    }
    String ownOrigin = "http://" + hosts.getFirst();
    if (!headers.getOrDefault("Origin", List.of()).stream().allMatch(ownOrigin::equalsIgnoreCase)) {
      throw new Refusal(HTTP_FORBIDDEN, "The Origin must be the console's own page.");
    }
    int slash = path.indexOf('/', 1);
    int end = slash < 0 ? path.length() : slash;
    if (!MessageDigest.isEqual(
        ("/" + token).getBytes(UTF_8), path.substring(0, end).getBytes(UTF_8))) {
      throw new Refusal(
          HTTP_FORBIDDEN,
          "The token is missing or wrong. Open the URL that the application printed at its start.");
    }
    return path.substring(end);
  }
}
