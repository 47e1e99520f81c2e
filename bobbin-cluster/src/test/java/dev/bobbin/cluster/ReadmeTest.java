package dev.bobbin.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
  private static final Path README = Path.of("README.md");
  private static final String FRAME =
      """
      import dev.bobbin.cluster.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;

      class Examples {
        ClusterQueue queue;
        TaskType<String, Integer> count;

        void all(String text, List<String> texts) throws Exception { %s }
      }
      """;

  @Test
  void examplesCompile(@TempDir Path folder) throws IOException {
    String examples =
        Pattern.compile("(?s)```java\\R(.*?)```")
            .matcher(Files.readString(README))
            .results()
            .map(example -> "{" + example.group(1) + "}")
            .collect(joining());
    Path source = Files.writeString(folder.resolve("Examples.java"), FRAME.formatted(examples));
    var errors = new ByteArrayOutputStream();

    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, source.toString());

    assertThat(examples).isNotEmpty();
    assertThat(status).as("%s", errors).isZero();
  }

  @Test
  void everyReasonIsExplained() throws IOException {
    String readme = Files.readString(README);

    assertThat(Reason.values()).allMatch(reason -> readme.contains("| `" + reason + "` |"));
  }
}
