package dev.bobbin.stress.ordering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.openjdk.jcstress.infra.runners.TestList;

class ClaimsTest {
  private static final Path CORE = Path.of("..", "bobbin-core", "src", "main", "java");

  /** The formatter may wrap a comment between the two words. */
  private static final Pattern PAIRING = Pattern.compile("(?i)pairs[\\s/*]+with");

  @Test
  void everyPairingInCoreIsClaimedAndEveryClaimHasItsPairing() throws Exception {
    Set<String> claimed = new TreeSet<>();
    for (String test : TestList.tests()) {
      Claims claims = load(test).getAnnotation(Claims.class);
      claimed.addAll(claims == null ? List.of() : List.of(claims.value()));
    }
    List<String> pairings = new ArrayList<>();
    try (Stream<Path> files = Files.walk(CORE)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
        pairings.addAll(pairingsIn(file));
      }
    }

    assertThat(claimed)
        .as("@Claims on jcstress tests, against the \"Pairs with\" comments in core")
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(pairings);
  }

  /** jcstress lists a nested class by its name in source. */
  private static Class<?> load(String test) throws ClassNotFoundException {
    return Class.forName(test.replaceAll("(\\.[A-Z]\\w*)\\.", "$1\\$"));
  }

  private static List<String> pairingsIn(Path file) throws IOException {
    String type = file.getFileName().toString().replace(".java", "");
    List<String> names = new ArrayList<>();
    Map<String, Integer> counts = new HashMap<>();
    Matcher comment = PAIRING.matcher(Files.readString(file));
    while (comment.find()) {
      String name = type + "." + methodAt(file, comment.start());
      int count = counts.merge(name, 1, Integer::sum);
      names.add(count == 1 ? name : name + "#" + count);
    }
    return names;
  }

  /** Returns the first method to end after a comment: the one it is in, or is the Javadoc of. */
  private static String methodAt(Path file, int offset) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
      JavacTask task =
          (JavacTask)
              javac.getTask(
                  null, files, null, List.of("-proc:none"), null, files.getJavaFileObjects(file));
      CompilationUnitTree unit = task.parse().iterator().next();
      SourcePositions positions = Trees.instance(task).getSourcePositions();
      NavigableMap<Long, String> byEnd = new TreeMap<>(Map.of(Long.MAX_VALUE, "(no method)"));
      new TreeScanner<Void, Void>() {
        @Override
        public Void visitMethod(MethodTree method, Void unused) {
          byEnd.put(positions.getEndPosition(unit, method), method.getName().toString());
          return null;
        }
      }.scan(unit, null);
      return byEnd.higherEntry((long) offset).getValue();
    }
  }
}
