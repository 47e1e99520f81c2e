package dev.bobbin.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;

class ReadmeTest extends Fixture {
  private static final String PROGRAM =
      """
      import dev.bobbin.*;
      import dev.bobbin.spring.*;
      import java.util.concurrent.*;
      import java.util.function.*;
      import org.slf4j.MDC;
      import org.springframework.beans.factory.annotation.*;
      import org.springframework.boot.task.*;
      import org.springframework.context.annotation.*;
      import org.springframework.scheduling.annotation.*;
      import org.springframework.stereotype.*;

      class Examples {
        %s
      }
      """;

  private static List<String> blocks(String language) throws IOException {
    List<String> blocks =
        Pattern.compile("(?s)```" + language + "\\R(.*?)```")
            .matcher(Files.readString(Path.of("README.md")))
            .results()
            .map(found -> found.group(1))
            .toList();
    assertThat(blocks).isNotEmpty();
    return blocks;
  }

  @Test
  void javaExamplesCompile(@TempDir Path folder) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Examples.java"), PROGRAM.formatted(String.join("\n", blocks("java"))));
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());
    assertThat(status).isZero();
  }

  @Test
  void applicationStartsWithTheYamlExamples() throws IOException {
    var yaml = new ByteArrayResource(String.join("---\n", blocks("yaml")).getBytes(UTF_8));
    var sources = new YamlPropertySourceLoader().load("README", yaml);
    bobbin
        .withBean("currentTenant", Supplier.class, () -> () -> "tenant")
        .withInitializer(
            app -> app.getEnvironment().setConversionService(new ApplicationConversionService()))
        .withInitializer(app -> sources.forEach(app.getEnvironment().getPropertySources()::addLast))
        .run(app -> assertThat(mail(app).getMaxPoolSize()).isEqualTo(16));
  }
}
