/** Runs a Spring Boot application's tasks, timers and web server on Bobbin. */
@NullMarked
package dev.bobbin.spring;

import org.jspecify.annotations.NullMarked;
