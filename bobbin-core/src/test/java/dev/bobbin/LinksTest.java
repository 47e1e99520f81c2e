package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows every link from one page of the manual to another. */
class LinksTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)#?([^)\\s]*)\\)");

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<Path> pages;
    try (Stream<Path> files = Files.walk(Path.of(".."), 2)) {
      pages = files.filter(file -> file.toString().endsWith(".md")).toList();
    }

    assertThat(pages).hasSizeGreaterThan(10);
    assertThat(pages).allSatisfy(page -> assertThat(brokenLinksIn(page)).isEmpty());
  }

  @Test
  void missingPageOrHeadingIsNoticed(@TempDir Path folder) throws IOException {
    String text = "## `The` end\n[a](#the-end) [b](#the-start) [c](gone.md) [d](page.md)";

    assertThat(brokenLinksIn(Files.writeString(folder.resolve("page.md"), text)))
        .containsExactly("](#the-start)", "](gone.md)");
  }

  private static List<String> brokenLinksIn(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      String anchor = link.group(2);
      if (!Files.exists(target) || !(anchor.isEmpty() || anchorsOf(target).contains(anchor))) {
        broken.add(link.group());
      }
    }
    return broken;
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(words -> words.replace(' ', '-'))
        .toList();
  }
}
