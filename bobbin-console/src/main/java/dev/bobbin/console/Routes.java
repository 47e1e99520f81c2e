package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_GONE;
import static java.net.HttpURLConnection.HTTP_OK;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Answers a request that the {@link Guard} has let in. Only a POST changes anything. */
final class Routes {
  private static final Pattern POOL = Pattern.compile("/pools/(\\d+)");
  private static final Pattern STACK = Pattern.compile("/pools/(\\d+)/stacks/([\\w-]+)");
  private static final Pattern CONTROL = Pattern.compile("/pools/(\\d+)/(\\w+)");

  private final ObjectMapper json = new ObjectMapper();
  private final Assets assets = new Assets();
  private final Watchlist watchlist;

  Routes(Watchlist watchlist) {
    this.watchlist = watchlist;
  }

  Reply answer(String method, String path, byte[] body) throws IOException {
    return switch (method) {
      case "GET", "HEAD" -> read(path);
      case "POST" -> change(path, body);
      default -> throw new Refusal(HTTP_BAD_METHOD, "The console takes only GET, HEAD and POST.");
    };
  }

  private Reply read(String path) throws IOException {
    if (path.equals("/pools")) {
      return reply(watchlist.all().stream().map(WatchedPool::summary).toList());
    }
    Matcher pool = POOL.matcher(path);
    if (pool.matches()) {
      return reply(find(pool.group(1)).detail());
    }
    Matcher stack = STACK.matcher(path);
    if (stack.matches()) {
      return reply(
          find(stack.group(1))
              .inspector
              .stackOf(stack.group(2))
              .orElseThrow(() -> new Refusal(HTTP_GONE, "This thread has ended.")));
    }
    return assets.read(path);
  }

  private Reply change(String path, byte[] body) throws IOException {
    Matcher control = CONTROL.matcher(path);
    if (!control.matches()) {
      throw Refusal.notFound();
    }
    WatchedPool watched = find(control.group(1));
    JsonNode form = parse(body);
    Daemons.runOnNonDaemon(() -> Controls.apply(watched.pool, control.group(2), form));
    return reply(watched.summary());
  }

  private WatchedPool find(String id) {
    return watchlist.find(id).orElseThrow(() -> new Refusal(HTTP_GONE, "This pool has ended."));
  }

  private JsonNode parse(byte[] body) {
    try {
      return json.readTree(body);
    } catch (IOException malformed) {
      throw new Refusal(HTTP_BAD_REQUEST, "The request is not JSON.");
    }
  }

  private Reply reply(Object value) throws IOException {
    return new Reply(HTTP_OK, "application/json", json.writeValueAsBytes(value));
  }
}
