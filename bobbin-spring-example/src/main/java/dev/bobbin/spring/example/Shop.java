package dev.bobbin.spring.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

/** A shop that takes orders over HTTP, and packs and confirms them in the background. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableAsync
@EnableScheduling
public final class Shop {
  private Shop() {}

  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }
}
