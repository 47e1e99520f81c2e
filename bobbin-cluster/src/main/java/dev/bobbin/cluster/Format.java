package dev.bobbin.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The JSON of tasks and outcomes, as DESIGN.md documents it. */
final class Format {
  static final int VERSION = 1;

  private static final int LONGEST_MESSAGE = 2_000;

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .addModules(new JavaTimeModule(), new Jdk8Module(), noClassValues())
          .polymorphicTypeValidator(new NoClassNames())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .build();

  /** All that can be assumed of a record from any release. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Versioned(int version) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record TaskHeader(@Nullable String type, long keepMillis) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Task<A>(int version, String type, long keepMillis, @Nullable A argument) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Success<R>(int version, @Nullable R result) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Failure(int version, @Nullable String failure, @Nullable String message) {}

  private Format() {}

  static byte[] task(TaskType<?, ?> type, Duration keep, @Nullable Object argument)
      throws JsonProcessingException {
    return write(new Task<>(VERSION, type.name(), keep.toMillis(), argument), type.argument);
  }

  static byte[] success(TaskType<?, ?> type, @Nullable Object result)
      throws JsonProcessingException {
    return write(new Success<>(VERSION, result), type.result);
  }

  static String failure(String failure, String message) {
    String cut = message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    return JSON.valueToTree(new Failure(VERSION, failure, cut)).toString();
  }

  static int version(String json) throws JsonProcessingException {
    Versioned record = JSON.readValue(json, Versioned.class);
    return record == null ? 0 : record.version();
  }

  static TaskHeader header(String task) throws JsonProcessingException {
    return JSON.readValue(task, TaskHeader.class);
  }

  @SuppressWarnings("NullAway") // Null only if the user's own argument was.
  static <A> A argument(TaskType<A, ?> type, String task) throws JsonProcessingException {
    return JSON.<Task<A>>readValue(task, holding(Task.class, type.argument)).argument();
  }

  @SuppressWarnings("NullAway") // Null only if the user's own result was.
  static <R> R result(TaskType<?, R> type, String success) throws JsonProcessingException {
    return JSON.<Success<R>>readValue(success, holding(Success.class, type.result)).result();
  }

  static Outcome outcome(String json) {
    try {
      int version = version(json);
      if (version != VERSION) {
        return Outcome.failed(Reason.BAD_RESULT, "its outcome " + hasOtherVersion(version));
      }
      Failure stored = JSON.readValue(json, Failure.class);
      String failure = stored.failure();
      return new Outcome(failure, failure == null ? json : String.valueOf(stored.message()));
    } catch (JsonProcessingException malformed) {
      return Outcome.failed(Reason.BAD_RESULT, malformed.getOriginalMessage());
    }
  }

  /** Quotes a user's text so that it cannot end the line or the quotation it stands in. */
  static String quote(Object text) {
    return TextNode.valueOf(text.toString()).toString();
  }

  static String hasOtherVersion(int version) {
    return "has format version " + version + ", and this release reads version " + VERSION;
  }

  /** Without the declared type of the content, Jackson would leave out the names of subtypes. */
  private static byte[] write(Record record, Type content) throws JsonProcessingException {
    return JSON.writerFor(holding(record.getClass(), content)).writeValueAsBytes(record);
  }

  private static JavaType holding(Class<?> record, Type content) {
    return JSON.getTypeFactory().constructParametricType(record, JSON.constructType(content));
  }

  /** Jackson would load and initialize any class that is named as a value or key of these types. */
  private static SimpleModule noClassValues() {
    return new SimpleModule()
        .addDeserializer(Class.class, new RefusedValue<>())
        .addDeserializer(JavaType.class, new RefusedValue<>())
        .addKeyDeserializer(Class.class, new RefusedKey());
  }

  private static JsonMappingException refusal(DeserializationContext context) {
    return JsonMappingException.from(context, "stored JSON may not name a class");
  }

  private static final class RefusedValue<T> extends JsonDeserializer<T> {
    @Override
    public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
      throw refusal(context);
    }
  }

  private static final class RefusedKey extends KeyDeserializer {
    @Override
    public Object deserializeKey(String key, DeserializationContext context) throws IOException {
      throw refusal(context);
    }
  }

  /** Stored JSON never chooses a class, even where a user's annotation would let it. */
  private static final class NoClassNames extends PolymorphicTypeValidator.Base {
    private static final long serialVersionUID = 1;

    @Override
    public Validity validateBaseType(MapperConfig<?> config, JavaType baseType) {
      return Validity.DENIED;
    }
  }
}
