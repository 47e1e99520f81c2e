package dev.bobbin.agents;

import com.alibaba.ttl.TransmittableThreadLocal;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import java.util.concurrent.Callable;

/** The context that an agent carries, as the number of a user. Nobody is 0. */
enum Ambient {
  TRACE {
    @Override
    AutoCloseable enter(long user) {
      String span = "%016x".formatted(user);
      return Span.wrap(
              SpanContext.create(
                  span + span, span, TraceFlags.getSampled(), TraceState.getDefault()))
          .makeCurrent();
    }

    @Override
    long user() {
      return Long.parseLong(Span.current().getSpanContext().getSpanId(), 16);
    }
  },

  THREAD_LOCAL {
    private final ThreadLocal<Long> local = new TransmittableThreadLocal<>();

    @Override
    AutoCloseable enter(long user) {
      local.set(user);
      return local::remove;
    }

    @Override
    long user() {
      Long user = local.get();
      return user == null ? 0 : user;
    }
  };

  abstract AutoCloseable enter(long user);

  abstract long user();

  <T> T as(long user, Callable<T> action) throws Exception {
    try (AutoCloseable _ = user == 0 ? null : enter(user)) {
      return action.call();
    }
  }
}
