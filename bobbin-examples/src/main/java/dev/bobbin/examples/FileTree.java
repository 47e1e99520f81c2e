package dev.bobbin.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** The regular files under a folder, found and named as {@code find DIR -type f} does. */
final class FileTree {
  private final String typed;
  private final Path root;
  private final int rootLength;

  FileTree(String dir) {
    typed =
        new String(
            dir.getBytes(Charset.forName(System.getProperty("native.encoding"))), ISO_8859_1);
    // Path drops a final slash, which tells find to follow a link.
    root = Path.of(dir.endsWith("/") ? dir + "." : dir);
    rootLength = root.toUri().getRawPath().length();
  }

  FileWalk walk(Runnable onFound, BiConsumer<Path, IOException> onUnreadable) {
    FileWalk walk = new FileWalk(onFound, onUnreadable);
    if (typed.isEmpty()) {
      onUnreadable.accept(root, new NoSuchFileException(""));
    } else {
      walk.visit(root);
    }
    return walk;
  }

  /** Returns a file's name with one char for each byte, as it need not be text in any encoding. */
  String name(Path file) {
    if (file.equals(root)) {
      return typed;
    }
    // Only the URI of a path keeps its bytes.
    String below = file.toUri().getRawPath().substring(rootLength).replace("+", "%2B");
    below = below.endsWith("/") ? below.substring(0, below.length() - 1) : below;
    return typed + (typed.endsWith("/") ? "" : "/") + URLDecoder.decode(below, ISO_8859_1);
  }
}
