package dev.bobbin.spring;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import javax.management.ObjectName;
import org.apache.catalina.Container;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

/**
 * Gives each of Tomcat's connectors a Bobbin pool in place of the one that it would make. Boot's
 * factory is reached by a property's name, since its package differs between Boot 3 and 4.
 */
final class TomcatSwitch implements WebServerFactoryCustomizer<WebServerFactory> {
  private static final String LISTENERS = "contextLifecycleListeners";

  /** As long as Tomcat waits for its own pool. */
  private static final Duration TERMINATION = Duration.ofSeconds(5);

  private final ApplicationPools pools;

  TomcatSwitch(ApplicationPools pools) {
    this.pools = pools;
  }

  @Override
  public void customize(WebServerFactory factory) {
    BeanWrapper properties = new BeanWrapperImpl(factory);
    if (properties.isReadableProperty(LISTENERS)
        && properties.getPropertyValue(LISTENERS) instanceof Collection<?> present) {
      List<Object> listeners = new ArrayList<>(present);
      listeners.add((LifecycleListener) this::onContextEvent);
      properties.setPropertyValue(LISTENERS, listeners);
    }
  }

  /** By now each connector has all its settings, and none has started. */
  private void onContextEvent(LifecycleEvent event) {
    if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)) {
      Connector[] connectors =
          Container.getService((Container) event.getLifecycle()).findConnectors();
      for (int i = 0; i < connectors.length; i++) {
        // One that has an executor is on virtual threads, or on the application's own.
        if (connectors[i].getProtocolHandler() instanceof AbstractProtocol<?> protocol
            && protocol.getExecutor() == null
            && !Boolean.parseBoolean(
                String.valueOf(connectors[i].getProperty("useVirtualThreads")))) {
          String name = i == 0 ? "tomcat" : "tomcat-" + (i + 1);
          connectors[i].addLifecycleListener(new ConnectorPool(name, protocol));
        }
      }
    }
  }

  /** Tomcat neither starts nor stops a pool that it was given. */
  private final class ConnectorPool implements LifecycleListener {
    private final String name;
    private final String connectorName;
    private final AbstractProtocol<?> protocol;

    ConnectorPool(String name, AbstractProtocol<?> protocol) {
      this.name = name;
      this.connectorName = ObjectName.unquote(protocol.getName());
      this.protocol = protocol;
    }

    @Override
    public void lifecycleEvent(LifecycleEvent event) {
      if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)) {
        start();
      } else if (event.getType().equals(Lifecycle.AFTER_STOP_EVENT)
          && protocol.getExecutor() instanceof ThreadPool pool) {
        protocol.setExecutor(null);
        pool.shutdownNow();
        ServerPool.stop(pool, TERMINATION);
      }
    }

    private void start() {
      ThreadPool pool =
          ThreadPool.builder(connectorName)
              .threads(protocol.getMinSpareThreads(), protocol.getMaxThreads())
              .queueCapacity(protocol.getMaxQueueSize())
              .threadFactory(
                  new TaskThreadFactory(
                      connectorName + "-exec-", true, protocol.getThreadPriority()))
              .prestart()
              .build();
      protocol.setExecutor(pool);
      pools.addServer(name, new ServerPool(pool, pool::getActiveCount, anyMaximum -> {}));
    }
  }
}
