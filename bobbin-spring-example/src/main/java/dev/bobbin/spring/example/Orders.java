package dev.bobbin.spring.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Orders {
  private static final Logger LOG = LoggerFactory.getLogger(Orders.class);
  private static final int MAX_ITEM_BYTES = 100;

  private final AtomicInteger numbers = new AtomicInteger();
  private final Warehouse warehouse;

  Orders(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @PostMapping(path = "/orders", consumes = "text/plain")
  @ResponseStatus(HttpStatus.ACCEPTED)
  String order(InputStream body) throws IOException {
    String number = String.valueOf(numbers.incrementAndGet());
    MDC.put("order", number);
    try {
      LOG.info("Taking an order");
      warehouse.pack(new String(body.readNBytes(MAX_ITEM_BYTES), UTF_8).replaceAll("\\R", " "));
      return "Order " + number + "\n";
    } finally {
      MDC.remove("order");
    }
  }
}
