package dev.bobbin.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;
import org.redisson.config.SslVerificationMode;

/** How a client proves itself to a server, and knows the server. */
final class Access {
  @Nullable String user;
  @Nullable String password;
  @Nullable TrustManagerFactory trust;
  @Nullable KeyManagerFactory certificate;

  static TrustManagerFactory trusting(Path pem) {
    try (InputStream file = Files.newInputStream(pem)) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(file)) {
        authorities.setCertificateEntry("authority-" + authorities.size(), each);
      }
      if (authorities.size() == 0) {
        throw new IllegalArgumentException("trust: " + pem + " holds no certificate");
      }
      var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(authorities);
      return factory;
    } catch (IOException | GeneralSecurityException unreadable) {
      throw new IllegalArgumentException("trust: cannot read certificates from " + pem, unreadable);
    }
  }

  /** Returns a configuration for these servers, or refuses them. Opens no connection. */
  Config configFor(List<Address> servers) {
    Config config = new Config();
    config.setUsername(agreed("user", user, servers.stream().map(Address::user)));
    config.setPassword(agreed("password", password, servers.stream().map(Address::password)));
    for (Address server : servers) {
      if (!server.tls() && (trust != null || certificate != null)) {
        throw new IllegalArgumentException(
            "Certificates are set, but " + server + " has no TLS. Use rediss://.");
      }
      if (!server.isLoopback() && config.getPassword() == null && certificate == null) {
        throw new IllegalArgumentException(
            server
                + " is not on loopback, so it needs credentials: whoever can write to it can run"
                + " tasks on every worker. Set a password or a client certificate.");
      }
    }
    return config
        .setSslVerificationMode(SslVerificationMode.STRICT)
        .setSslTrustManagerFactory(trust)
        .setSslKeyManagerFactory(certificate);
  }

  private static @Nullable String agreed(
      String what, @Nullable String given, Stream<@Nullable String> inUrls) {
    List<String> values =
        Stream.concat(Stream.of(given), inUrls).filter(Objects::nonNull).distinct().toList();
    if (values.size() > 1) {
      throw new IllegalArgumentException("More than one " + what + " is given, and they differ.");
    }
    return values.isEmpty() ? null : values.getFirst();
  }
}
