package dev.bobbin.spring;

import dev.bobbin.ThreadPool;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** The Bobbin pools of one application context, by name. */
final class ApplicationPools
    implements ApplicationListener<ContextRefreshedEvent>, ApplicationContextAware {
  static final String BEAN_NAME = "bobbinPools";
  static final String JETTY = "jetty";

  private static final Log LOG = LogFactory.getLog(ApplicationPools.class);

  private final boolean carriesMdc;
  private final Map<String, PoolBean> beans = new ConcurrentSkipListMap<>();
  private final Map<String, ServerPool> servers = new ConcurrentSkipListMap<>();
  private @Nullable ApplicationContext context;

  ApplicationPools(boolean carriesMdc) {
    this.carriesMdc = carriesMdc;
  }

  boolean carriesMdc() {
    return carriesMdc;
  }

  void add(PoolBean bean) {
    beans.put(bean.name(), bean);
  }

  void remove(PoolBean bean) {
    beans.remove(bean.name(), bean);
  }

  Collection<PoolBean> beans() {
    return beans.values();
  }

  List<PoolBean> beansInPhase(int phase) {
    return beans().stream().filter(bean -> bean.phase() == phase).toList();
  }

  void addServer(String name, ServerPool server) {
    if (beans.containsKey(name)) {
      throw new IllegalStateException(
          "bobbin.server.enabled needs the name \"%s\". Rename the pool that has it."
              .formatted(name));
    }
    servers.put(name, server);
  }

  Map<String, ServerPool> servers() {
    return Collections.unmodifiableMap(servers);
  }

  Map<String, ThreadPool> all() {
    Map<String, ThreadPool> all = new LinkedHashMap<>();
    beans.forEach((name, bean) -> all.put(name, bean.pool()));
    servers.forEach((name, server) -> all.put(name, server.pool()));
    return all;
  }

  /** Whether the event is this context's own. It also hears those of its children. */
  boolean isOwn(ApplicationContext source) {
    return source.equals(context);
  }

  @Override
  public void setApplicationContext(ApplicationContext owner) {
    context = owner;
  }

  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    if (isOwn(event.getApplicationContext())) {
      Set<String> names = all().keySet();
      LOG.info(
          names.isEmpty()
              ? "Nothing runs on Bobbin: the application has its own executors, or virtual threads"
              : "Running on Bobbin: " + String.join(", ", names));
    }
  }
}
