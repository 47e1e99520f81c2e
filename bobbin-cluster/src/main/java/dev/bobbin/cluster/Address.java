package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's URL, taken apart so that its password goes nowhere else. No error quotes the URL. */
record Address(
    boolean tls,
    String host,
    int port,
    int database,
    @Nullable String user,
    @Nullable String password) {
  private static final int DEFAULT_PORT = 6379;

  // Not java.net.URI, which refuses the underscores of container names and quotes what it refuses.
  private static final Pattern URL =
      Pattern.compile(
          "(?is)(?:(?:redis|valkey)(?<tls>s)?://|(?!.*://))(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<db>\\d{1,5})?)?");

  static Address parse(String url) {
    Matcher parts = URL.matcher(requireNonNull(url, "url is null").strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "A server's URL must look like redis://[user:password@]host[:port][/database], or"
              + " rediss://... for TLS. This one is not shown, as it may hold a password.");
    }
    String port = parts.group("port");
    String database = parts.group("db");
    return new Address(
        parts.group("tls") != null,
        parts.group("host"),
        port == null ? DEFAULT_PORT : Checks.between("port", Integer.parseInt(port), 1, 65_535),
        database == null ? 0 : Integer.parseInt(database),
        decode(parts.group("user")),
        decode(parts.group("password")));
  }

  private static @Nullable String decode(@Nullable String part) {
    if (part == null || part.isEmpty()) {
      return null;
    }
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesThePassword) {
      throw new IllegalArgumentException(
          "In a server's URL, write a % of the user or password as %25.");
    }
  }

  /** Looks no name up, as what a name stands for can change. */
  boolean isLoopback() {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal == null ? host.equalsIgnoreCase("localhost") : literal.isLoopbackAddress();
  }

  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://") + host + ":" + port;
  }
}
