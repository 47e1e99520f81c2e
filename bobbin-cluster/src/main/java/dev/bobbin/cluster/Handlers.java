package dev.bobbin.cluster;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.bobbin.cluster.Store.Delivery;
import dev.bobbin.cluster.Store.Report;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Turns a delivery into a report: reads the task, runs its handler, and writes the outcome. */
final class Handlers {
  private static final long LONGEST_KEEP_MILLIS = Checks.LONGEST_TIME.toMillis();
  private static final String UNDESCRIBED =
      Format.failure(Reason.THREW.name(), "its exception could not be described");

  private final QueueSettings settings;
  private final Map<String, Registered<?, ?>> byType;

  record Registered<A, R>(TaskType<A, R> type, TaskHandler<? super A, ? extends R> handler) {}

  Handlers(QueueSettings settings, Map<String, Registered<?, ?>> byType) {
    this.settings = settings;
    this.byType = byType;
  }

  /** A task that throws while the worker is {@code stopping} it is given back, and not failed. */
  Report run(Delivery delivery, BooleanSupplier stopping) {
    long keepMillis = settings.keepResults().toMillis();
    String outcome;
    try {
      int version = Format.version(delivery.task());
      if (version > Format.VERSION) {
        String why =
            failure(delivery, Reason.SET_ASIDE, "it " + Format.hasOtherVersion(version), null);
        return new Report(Report.Kind.SET_ASIDE, delivery.entry(), delivery.id(), why, 0);
      }
      Format.TaskHeader header = version == Format.VERSION ? Format.header(delivery.task()) : null;
      if (header != null && header.keepMillis() > 0) {
        keepMillis = Math.min(header.keepMillis(), LONGEST_KEEP_MILLIS);
      }
      outcome = dispatch(delivery, header == null ? null : header.type());
    } catch (JsonProcessingException malformed) {
      outcome = failure(delivery, Reason.MALFORMED, malformed.getOriginalMessage(), null);
    } catch (Throwable thrown) {
      if (stopping.getAsBoolean()) {
        return Report.givenBack(delivery.entry());
      }
      Throwable cause = thrown instanceof HandlerThrew wrapper ? wrapper.getCause() : thrown;
      outcome = failure(delivery, Reason.THREW, String.valueOf(cause), cause);
    }
    return new Report(Report.Kind.ENDED, delivery.entry(), delivery.id(), outcome, keepMillis);
  }

  /** The report of a task whose exception throws when it is asked for its message. */
  Report undescribed(Delivery delivery) {
    long keepMillis = settings.keepResults().toMillis();
    return new Report(Report.Kind.ENDED, delivery.entry(), delivery.id(), UNDESCRIBED, keepMillis);
  }

  private String dispatch(Delivery delivery, @Nullable String type)
      throws JsonProcessingException, HandlerThrew {
    if (type == null) {
      return failure(delivery, Reason.MALFORMED, "it has no version or no type", null);
    }
    Registered<?, ?> registered = byType.get(type);
    if (registered == null) {
      String why =
          "the worker has no handler for "
              + Format.quote(type)
              + ", only for "
              + new TreeSet<>(byType.keySet());
      return failure(delivery, Reason.UNKNOWN_TYPE, why, null);
    }
    return success(delivery, registered.type(), call(registered, delivery));
  }

  private static <A> @Nullable Object call(Registered<A, ?> registered, Delivery delivery)
      throws JsonProcessingException, HandlerThrew {
    A argument = Format.argument(registered.type(), delivery.task());
    try {
      return registered
          .handler()
          .run(argument, new TaskHandler.Attempt(delivery.id(), delivery.attempt()));
    } catch (Exception thrown) {
      throw new HandlerThrew(thrown);
    }
  }

  private String success(Delivery delivery, TaskType<?, ?> type, @Nullable Object result) {
    String why;
    try {
      byte[] json = Format.success(type, result);
      if (json.length <= settings.maxTaskBytes()) {
        return new String(json, UTF_8);
      }
      why =
          "the result has "
              + json.length
              + " bytes as JSON, and maxTaskBytes is "
              + settings.maxTaskBytes();
    } catch (JsonProcessingException unwritable) {
      why = "the result cannot be written as JSON: " + unwritable.getOriginalMessage();
    }
    return failure(delivery, Reason.BAD_RESULT, why, null);
  }

  /** Also logs it, as nobody may be waiting for the task. */
  private String failure(Delivery delivery, Reason reason, String why, @Nullable Throwable thrown) {
    String failure = Format.failure(reason.name(), why);
    String line = "has no result for task " + Format.quote(delivery.id()) + ": " + failure;
    QueueSettings.LOG.log(WARNING, settings.say(line), thrown);
    return failure;
  }

  /** Tells a handler's own JSON error from that of a malformed task. */
  private static final class HandlerThrew extends Exception {
    private static final long serialVersionUID = 1;

    HandlerThrew(Exception cause) {
      super(null, cause);
    }
  }
}
