package dev.bobbin.spring.example;

import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

@Service
class Warehouse {
  private static final Logger LOG = LoggerFactory.getLogger(Warehouse.class);
  private static final long PACKING_MILLIS = 300;

  private final AtomicInteger packed = new AtomicInteger();
  private final Mailer mailer;

  Warehouse(Mailer mailer) {
    this.mailer = mailer;
  }

  /** Runs on Boot's default executor. */
  @Async
  public void pack(String item) {
    try {
      Thread.sleep(PACKING_MILLIS);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      LOG.warn("Gave up packing {}", item);
      return;
    }
    packed.incrementAndGet();
    LOG.info("Packed {}", item);
    mailer.confirm(item);
  }

  @Scheduled(fixedRateString = "1m")
  @Scheduled(cron = "@midnight")
  public void takeStock() {
    LOG.info("Orders packed so far: {}", packed.get());
  }
}
