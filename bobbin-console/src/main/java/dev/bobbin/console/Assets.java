package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_OK;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The page's files: its own, and uPlot's from the WebJar. */
final class Assets {
  /** No folder and no "..", so nothing else on the class path can be named. */
  private static final Pattern FILE = Pattern.compile("/(uplot/)?(\\w[\\w.-]*\\.(\\w+))");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private final String uplotFolder =
      "META-INF/resources/webjars/uplot/" + uplotVersion() + "/dist/";

  /** Looked up, as the application's build may choose another version. */
  private static String uplotVersion() {
    try (InputStream in = library("META-INF/maven/org.webjars.npm/uplot/pom.properties")) {
      if (in == null) {
        throw new IllegalStateException(
            "The console needs org.webjars.npm:uplot, which is missing");
      }
      Properties pom = new Properties();
      pom.load(in);
      return pom.getProperty("version", "");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static @Nullable InputStream library(String resource) {
    return Assets.class.getClassLoader().getResourceAsStream(resource);
  }

  Reply read(String path) throws IOException {
    Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
    String type = file.matches() ? TYPES.get(file.group(3)) : null;
    if (type == null) {
      throw Refusal.notFound();
    }
    try (InputStream in =
        file.group(1) == null
            ? Assets.class.getResourceAsStream("page/" + file.group(2))
            : library(uplotFolder + file.group(2))) {
      if (in == null) {
        throw Refusal.notFound();
      }
      return new Reply(HTTP_OK, type, in.readAllBytes());
    }
  }
}
