package dev.bobbin.examples;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds regular files as they are asked for. Unlike {@link Files#walk}, it outlives a failure. */
final class FileWalk implements Iterator<Path>, AutoCloseable {
  /** Deeper folders are read whole and closed, as a process may open only so many files. */
  private static final int MOST_OPEN_FOLDERS = 32;

  private record Folder(Path path, DirectoryStream<Path> stream, Iterator<Path> entries) {}

  private final Deque<Folder> open = new ArrayDeque<>();
  private final Runnable onFound;
  private final BiConsumer<Path, IOException> onUnreadable;
  private @Nullable Path found;

  FileWalk(Runnable onFound, BiConsumer<Path, IOException> onUnreadable) {
    this.onFound = onFound;
    this.onUnreadable = onUnreadable;
  }

  void visit(Path path) {
    try {
      var attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (attributes.isDirectory()) {
        enter(path);
      } else if (attributes.isRegularFile()) {
        found = path;
        onFound.run();
      }
    } catch (IOException failure) {
      onUnreadable.accept(path, failure);
    }
  }

  @Override
  public boolean hasNext() {
    while (found == null && !open.isEmpty()) {
      Folder folder = open.element();
      try {
        if (folder.entries.hasNext()) {
          visit(folder.entries.next());
        } else {
          leave();
        }
      } catch (DirectoryIteratorException failure) {
        onUnreadable.accept(folder.path, Objects.requireNonNull(failure.getCause()));
        leave();
      }
    }
    return found != null;
  }

  @Override
  public Path next() {
    Path file = hasNext() ? found : null;
    if (file == null) {
      throw new NoSuchElementException("The walk is over");
    }
    found = null;
    return file;
  }

  @Override
  public void close() {
    while (!open.isEmpty()) {
      leave();
    }
  }

  @SuppressWarnings("StreamResourceLeak") // Closed by leave().
  private void enter(Path folder) throws IOException {
    DirectoryStream<Path> stream = Files.newDirectoryStream(folder);
    Iterator<Path> entries =
        open.size() < MOST_OPEN_FOLDERS ? stream.iterator() : readWhole(folder, stream);
    open.push(new Folder(folder, stream, entries));
  }

  private Iterator<Path> readWhole(Path folder, DirectoryStream<Path> stream) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (stream) {
      stream.forEach(entries::add);
    } catch (DirectoryIteratorException failure) {
      onUnreadable.accept(folder, Objects.requireNonNull(failure.getCause()));
    }
    return entries.iterator();
  }

  private void leave() {
    Folder folder = open.pop();
    try {
      folder.stream.close();
    } catch (IOException failure) {
      onUnreadable.accept(folder.path, failure);
    }
  }
}
